//! The two things that a file may write in two ways: the decimal mark, and the order of day and
//! month.

use std::marker::PhantomData;

use crate::{DateOrder, Decimal};

/// A choice between two ways to write a value.
pub trait Convention: Copy + PartialEq {
    /// Both ways. The first is taken where the choice makes no difference.
    const BOTH: [Self; 2];
}

impl Convention for Decimal {
    const BOTH: [Self; 2] = [Self::Point, Self::Comma];
}

impl Convention for DateOrder {
    const BOTH: [Self; 2] = [Self::Dmy, Self::Mdy];
}

/// The conventions that a file has shown so far. They settle a column, or a later part of the file,
/// that shows none of its own.
#[derive(Clone, Copy, Default)]
pub struct Conventions {
    pub(super) decimal: Option<Decimal>,
    pub(super) date_order: Option<DateOrder>,
}

/// The values of some texts under each of two conventions. A text may have a value under neither,
/// under one, or under both, and then the two values may differ.
pub struct Readings<C> {
    values: [Vec<Option<f64>>; 2],
    convention: PhantomData<C>,
}

impl<C: Convention> Readings<C> {
    pub fn new<'a>(
        texts: impl Iterator<Item = &'a str> + Clone,
        read: impl Fn(&str, C) -> Option<f64>,
    ) -> Self {
        let values =
            C::BOTH.map(|convention| texts.clone().map(|text| read(text, convention)).collect());
        Self { values, convention: PhantomData }
    }

    /// Returns each text's value under `convention`.
    pub fn under(&self, convention: C) -> &[Option<f64>] {
        &self.values[usize::from(convention != C::BOTH[0])]
    }

    /// Tells whether the text at `place` has a value under either convention.
    pub fn is_value(&self, place: usize) -> bool {
        self.values.iter().any(|values| values[place].is_some())
    }

    /// Returns the convention that reads more of the texts, if either does.
    pub fn better(&self) -> Option<C> {
        let [first, second] = self.values.each_ref().map(|values| values.iter().flatten().count());
        (first != second).then_some(C::BOTH[usize::from(second > first)])
    }

    /// Returns the place of the first text that the two conventions read differently.
    pub fn first_difference(&self) -> Option<usize> {
        let [first, second] = &self.values;
        first.iter().zip(second).position(|(first, second)| first != second)
    }
}

/// Returns the convention that some of `columns` favour, unless another of them favours the other.
pub fn agreed<'a, C: Convention + 'a>(columns: impl Iterator<Item = &'a Readings<C>>) -> Option<C> {
    let mut favoured = columns.filter_map(Readings::better);
    favoured.next().filter(|&first| favoured.all(|other| other == first))
}
