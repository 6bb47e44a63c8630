//! Matching the names that users type.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

pub(crate) fn without_case(name: &str) -> String {
    name.nfkc().flat_map(char::to_lowercase).collect()
}

/// Finds a column by its name or, where that leaves no doubt, by its name in another letter case.
pub struct NameIndex<'a> {
    names: Vec<&'a str>,
    exact: HashMap<&'a str, usize>,
    /// The names without their case, which are indexed when first needed. A name has `None` if
    /// several differ only in case.
    loose: std::cell::OnceCell<HashMap<String, Option<usize>>>,
}

impl<'a> NameIndex<'a> {
    pub fn new(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<&str> = names.into_iter().collect();
        Self { exact: names.iter().copied().zip(0..).collect(), names, loose: Default::default() }
    }

    /// Returns the index of the name, if it is known.
    pub fn get(&self, name: &str) -> Option<usize> {
        let build = || {
            let mut loose = HashMap::new();
            for (index, name) in self.names.iter().enumerate() {
                loose
                    .entry(without_case(name))
                    .and_modify(|only| *only = None)
                    .or_insert(Some(index));
            }
            loose
        };
        self.exact
            .get(name)
            .copied()
            .or_else(|| *self.loose.get_or_init(build).get(&without_case(name))?)
    }

    /// Returns the index of the name, or an error that suggests the nearest one.
    pub fn find(&self, name: &str) -> crate::Result<usize> {
        let unknown = || crate::Error::UnknownColumn {
            name: name.into(),
            nearest: nearest(name, self.names.clone()),
        };
        self.get(name).ok_or_else(unknown)
    }
}

/// The known name that is the fewest edits away, letter case aside.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    // Edit distance is quadratic in length, and nobody mistypes a name this long.
    const COMPARED_CHARACTERS: usize = 100;
    let start =
        |text: &str| text.chars().take(COMPARED_CHARACTERS).collect::<String>().to_lowercase();
    let wanted = start(name);
    let distance = |other: &&str| strsim::osa_distance(&wanted, &start(other));
    known.into_iter().min_by_key(distance).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_is_forgiven_only_without_doubt() {
        let index = NameIndex::new(["Age", "x", "X", "id", "ID"]);
        assert_eq!(
            ["AGE", "X", "x", "Id"].map(|name| index.get(name)),
            [Some(0), Some(2), Some(1), None]
        );
    }
}
