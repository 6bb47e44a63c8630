//! Options by name, as Python and R pass them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use silvics_diagnose::ImportanceOptions;
use silvics_forest::{Error, Options, Result, Roles};

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub roles: Roles,
    pub forest: Options,
    pub importance: ImportanceOptions,
}

impl Request {
    /// The options of a whole analysis.
    pub fn new(mut options: Value) -> Result<Self> {
        let (roles, forest) = (take(&mut options)?, take(&mut options)?);
        Ok(Self { roles, forest, ..Self::for_fitted(options)? })
    }

    /// The options that are still open once a forest is fitted.
    pub fn for_fitted(mut options: Value) -> Result<Self> {
        // Groups come by name, as {"size": ["a", "b"]}.
        if let Some(Value::Object(groups)) = options.get("group") {
            options["group"] = groups
                .iter()
                .map(|(name, members)| json!({"name": name, "predictors": members}))
                .collect();
        }
        let importance: ImportanceOptions = take(&mut options)?;
        refuse_the_rest(&options)?;
        match importance.per_row {
            true => Err(Error::option("per_row", "is offered on the command line only")),
            false => Ok(Self { importance, ..Self::default() }),
        }
    }
}

/// Removes the fields of `T` from `options`. Null means the default, and one item may stand for a list.
pub fn take<T: Default + Serialize + DeserializeOwned>(options: &mut Value) -> Result<T> {
    let mut fields = json!(T::default());
    for name in names_of(&fields) {
        let Some(value) = options
            .as_object_mut()
            .and_then(|given| given.remove(&name))
            .filter(|value| !value.is_null())
        else {
            continue;
        };
        fields[&name] =
            if fields[&name].is_array() && !value.is_array() { json!([value]) } else { value };
        T::deserialize(&fields)
            .map_err(|cause| Error::Table(format!("{name} cannot be used: {cause}")))?;
    }
    T::deserialize(fields).map_err(|cause| Error::Table(cause.to_string()))
}

pub fn refuse_the_rest(options: &Value) -> Result<()> {
    let unknown = options.as_object().and_then(|options| options.keys().next());
    unknown.map_or(Ok(()), |name| {
        Err(Error::Table(format!("there is no option called {name:?} here")))
    })
}

/// The options that are still open once a forest is fitted.
pub fn importance_options() -> Vec<String> {
    names_of(&json!(ImportanceOptions::default()))
}

fn names_of(fields: &Value) -> Vec<String> {
    fields.as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect()
}
