//! Options by name, as Python and R pass them. The names are the fields of a [`Request`], so a new
//! field there is an option in both packages at once.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Error, ImportanceOptions, Request, Result};

/// The roles that name one column. The packages also take that column's values in place of its
/// name.
pub const COLUMN_ROLES: [&str; 4] = ["target", "weight", "exposure", "cluster"];

/// Returns the names of the options that can still be chosen once a forest is fitted.
pub fn importance_option_names() -> Vec<String> {
    field_names(&json!(ImportanceOptions::default()))
}

/// Reads the options of a fit from a JSON object. An unknown name is an error.
pub fn fit_request(mut options: Value) -> Result<Request> {
    let roles = take(&mut options)?;
    let forest = take(&mut options)?;
    let importance = importance_options(options)?;
    Ok(Request { roles, forest, importance, ..Request::default() })
}

pub fn importance_options(mut options: Value) -> Result<ImportanceOptions> {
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
    Ok(importance)
}

/// Moves the fields of `T` out of `options`. Null means the default, and one item may stand for a
/// list.
pub fn take<T: Default + Serialize + DeserializeOwned>(options: &mut Value) -> Result<T> {
    let mut taken = T::default();
    let mut fields = json!(taken);
    for name in field_names(&fields) {
        let given = options.as_object_mut().and_then(|options| options.remove(&name));
        let Some(value) = given.filter(|value| !value.is_null()) else { continue };
        let needs_list = fields[&name].is_array() && !value.is_array();
        fields[&name] = if needs_list { json!([value]) } else { value };
        // Reading the fields again after each one lets the error name the option at fault.
        taken = T::deserialize(&fields)
            .map_err(|cause| Error::Request(format!("{name} cannot be used: {cause}")))?;
    }
    Ok(taken)
}

pub fn refuse_the_rest(options: &Value) -> Result<()> {
    match field_names(options).first() {
        Some(name) => Err(Error::Request(format!("there is no option called {name:?} here"))),
        None => Ok(()),
    }
}

fn field_names(fields: &Value) -> Vec<String> {
    fields.as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect()
}
