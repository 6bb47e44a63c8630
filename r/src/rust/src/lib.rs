//! The native part of the R package. It converts data and errors, and nothing else.
//!
//! R calls the one function [`engine`] with the name of a job and a list of its arguments.

mod from_r;
mod model;
mod to_r;

use std::ops::ControlFlow;

use savvy::altrep::AltRaw;
use savvy::{FunctionArgs, FunctionSexp, IntoExtPtrSexp, ListSexp, Sexp, savvy};
use serde_json::json;
use silvics::{Dataset, Error, Forest, Result, Runtime, bindings};

use crate::from_r::Arguments;
use crate::model::LazyBytes;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Does one `job`. `poll` shows a line of progress, and returns true once the user has interrupted.
///
/// An error raised from here could not have a class. So a failure is returned as a list of the
/// class `silvics_failure`, and the R code raises the condition that suits it.
#[savvy]
fn engine(job: &str, arguments: ListSexp, poll: FunctionSexp) -> savvy::Result<Sexp> {
    let call = Call { given: Arguments(arguments), poll };
    bindings::catch_panic(|| call.answer(job)).unwrap_or_else(|error| {
        let is_bug = matches!(error, Error::Bug(_));
        to_r::failure(&error.to_string(), is_bug)
    })
}

/// A forest behind one of R's external pointers.
struct HeldForest(Forest);

impl IntoExtPtrSexp for HeldForest {}

/// The outer result is the library's. The inner one is R's, which may fail to make the value.
type Answer = Result<savvy::Result<Sexp>>;

/// One call from R.
struct Call {
    given: Arguments,
    poll: FunctionSexp,
}

impl Call {
    fn answer(&self, job: &str) -> Answer {
        let text = |name| self.given.text(name);
        Ok(match job {
            "fit" => Ok(HeldForest(self.fit()?).into_external_pointer()),
            "restore" => Ok(HeldForest(self.restore()?).into_external_pointer()),
            "with_test" => Ok(HeldForest(self.with_test()?).into_external_pointer()),
            "is_in_memory" => self.held_forest().is_some().try_into(),
            "warnings" => self.forest()?.data().warnings().try_into(),
            "model" => LazyBytes::new(self.forest()?.model()).into_altrep(),
            "record" => bindings::record(&self.forest()?).try_into(),
            "examine" => self.examine()?.try_into(),
            "oob" => to_r::predictions(&self.forest()?.oob_predictions()),
            "predict" => to_r::predictions(&self.predict()?),
            "describe" => to_r::json(&self.describe_model()?),
            "save" => self.given.model()?.save(text("file")?)?.try_into(),
            "compare" => bindings::compare(text("a")?, text("b")?)?.to_vec().try_into(),
            "sweep" => self.sweep()?.to_vec().try_into(),
            "parse" => to_r::json(&parse_document(text("json")?)?),
            "render" => bindings::render(text("json")?, text("form")?)?.try_into(),
            "table" => to_r::columns(&bindings::table(text("json")?, text("part")?)?),
            "importance_options" => bindings::importance_option_names().try_into(),
            "column_roles" => bindings::COLUMN_ROLES.to_vec().try_into(),
            _ => return Err(Error::Bug(format!("the R code asked for the unknown job {job:?}"))),
        })
    }

    /// Runs long `work` on the threads that were asked for, while R hears interrupts.
    fn run<T: Send>(&self, work: impl FnOnce(&Runtime) -> Result<T> + Send) -> Result<T> {
        let runtime = Runtime::new(self.given.threads()?)?;
        let is_interrupted = |line: &str| -> savvy::Result<bool> {
            let mut arguments = FunctionArgs::new();
            arguments.add("line", line)?;
            Sexp::from(self.poll.call(arguments)?).try_into()
        };
        let show = |line: &str| {
            if is_interrupted(line).unwrap_or(true) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        bindings::watch_with_line(&runtime, || work(&runtime), show)
    }

    /// Returns the forest behind the argument `forest`. A pointer that was saved and read has none.
    fn held_forest(&self) -> Option<Forest> {
        let pointer = savvy::ExternalPointerSexp::try_from(self.given.0.get("forest")?).ok()?;
        // SAFETY: the package's R code passes only pointers that this file made, which R
        // keeps alive during the call, and savvy refuses one that is null.
        unsafe {
            let address = savvy::get_external_pointer_addr(pointer.inner()).ok()?;
            Some((*address.cast::<HeldForest>()).0.clone())
        }
    }

    fn forest(&self) -> Result<Forest> {
        self.held_forest().ok_or_else(|| Error::Bug("a stored forest was not restored".into()))
    }

    /// Grows a forest, or adopts the trees that came with the data.
    fn fit(&self) -> Result<Forest> {
        let table = self.given.table()?;
        let request = bindings::fit_request(self.given.json("options")?)?;
        let foreign = self.given.foreign_forest()?;
        let for_diagnosis = self.given.json("for_diagnosis")? == true;
        self.run(|runtime| {
            let prepare = if foreign.is_some() { bindings::verbatim_dataset } else { Dataset::new };
            let data = prepare(&table, &request.roles, runtime)?;
            match &foreign {
                Some(foreign) => bindings::adopt(&data, &request.forest, foreign, runtime),
                None if for_diagnosis => Forest::fit_for_diagnosis(&data, &request.forest, runtime),
                None => Forest::fit(&data, &request.forest, runtime),
            }
        })
    }

    /// Puts a forest that `saveRDS` stored together again, from its data and its own trees.
    fn restore(&self) -> Result<Forest> {
        let table = self.given.table()?;
        let request = bindings::fit_request(self.given.json("options")?)?;
        let model = self.given.model()?;
        let record = self.given.bytes("record")?;
        self.run(|runtime| {
            let prepare = if record.is_none() { bindings::verbatim_dataset } else { Dataset::new };
            let data = prepare(&table, &request.roles, runtime)?;
            bindings::restore(&data, &request.forest, &model, record.as_deref(), runtime)
        })
    }

    fn with_test(&self) -> Result<Forest> {
        let forest = self.forest()?;
        let table = self.given.table()?;
        self.run(|runtime| forest.with_test(&table, runtime))
    }

    fn examine(&self) -> Result<String> {
        let forest = self.forest()?;
        let command = self.given.text("command")?;
        let options = self.given.json("options")?;
        self.run(|runtime| bindings::examine(&forest, command, options, runtime))
    }

    fn predict(&self) -> Result<silvics::Predictions> {
        let model = self.given.model()?;
        let table = self.given.table()?;
        self.run(|runtime| model.predict(&table, runtime))
    }

    fn describe_model(&self) -> Result<serde_json::Value> {
        let model = self.given.model()?;
        Ok(json!({
            "predictors": model.predictors().collect::<Vec<_>>(),
            "exposure": model.exposure(),
            "target": model.target(),
            "trees": model.tree_count(),
        }))
    }

    fn sweep(&self) -> Result<bindings::Rendered> {
        let options = self.given.json("options")?;
        self.run(|runtime| bindings::sweep(options, runtime))
    }
}

fn parse_document(json: &str) -> Result<serde_json::Value> {
    serde_json::from_str(json).map_err(|cause| Error::Results(cause.to_string()))
}
