//! Options by name, as Python and R pass them.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use silvics_diagnose::{ImportanceOptions, Request};
use silvics_forest::{Error, Result};

/// The options of a whole analysis.
pub fn request(mut options: Value) -> Result<Request> {
    let roles = take(&mut options)?;
    let forest = take(&mut options)?;
    later_request(&Request { roles, forest, ..Request::default() }, options)
}

/// The request that a forest was `fitted` with, plus the options that are still open afterwards.
pub fn later_request(fitted: &Request, mut options: Value) -> Result<Request> {
    // Groups come by name, as {"size": ["a", "b"]}.
    if let Some(Value::Object(groups)) = options.get("group") {
        options["group"] = groups
            .iter()
            .map(|(name, members)| json!({"name": name, "predictors": members}))
            .collect();
    }
    let importance: ImportanceOptions = take(&mut options)?;
    refuse_the_rest(&options)?;
    if importance.per_row {
        return Err(Error::option("per_row", "is offered on the command line only"));
    }
    Ok(Request { importance, ..fitted.clone() })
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
