//! The native part of the R package. It converts data and errors, and nothing else.

mod convert;
mod model;

use savvy::altrep::AltRaw;
use savvy::{FunctionArgs, FunctionSexp, IntoExtPtrSexp, ListSexp, Result, Sexp, savvy};
use silvics_diagnose::{Request, RowPredictions};
use silvics_forest::{Dataset, Forest, Model, Runtime};

use crate::convert::{Arguments, list, to_frame, to_r};
use crate::model::LazyBytes;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Clone)]
struct Fitted(Forest, Request);
impl IntoExtPtrSexp for Fitted {}

/// The forest behind `pointer`, unless saving and loading has emptied it.
fn fitted(pointer: Option<Sexp>) -> Option<Fitted> {
    let pointer = savvy::ExternalPointerSexp::try_from(pointer?).ok()?;
    // SAFETY: the package's R code passes only pointers that `fit` made, which R keeps alive during
    // the call, and savvy refuses one that is null.
    unsafe {
        savvy::get_external_pointer_addr(pointer.inner())
            .ok()
            .map(|address| (*address.cast::<Fitted>()).clone())
    }
}

/// One call's threads. `poll` shows a line of progress, and is true once the user has interrupted.
struct Session {
    runtime: Runtime,
    poll: FunctionSexp,
}

impl Session {
    fn run<T: Send>(
        &self,
        work: impl FnOnce(&Runtime) -> silvics_forest::Result<T> + Send,
    ) -> Result<T> {
        let poll = |line: &str| -> Result<bool> {
            let mut arguments = FunctionArgs::new();
            arguments.add("line", line)?;
            Sexp::from(self.poll.call(arguments)?).try_into()
        };
        let runtime = &self.runtime;
        Ok(silvics_host::watch(runtime, || work(runtime), |line| poll(line).unwrap_or(true))?)
    }
}

#[savvy]
fn engine(job: &str, arguments: ListSexp, poll: FunctionSexp) -> Result<Sexp> {
    let given = Arguments(arguments);
    let session = || -> Result<Session> {
        let threads = given.json("threads")?;
        let threads = (!threads.is_null()).then(|| threads.as_u64().unwrap_or(0) as usize);
        Ok(Session { runtime: Runtime::new(threads)?, poll: FunctionSexp(poll.inner()) })
    };
    let held = || {
        fitted(given.0.get("forest")).ok_or(savvy::Error::new("the forest is no longer in memory"))
    };
    let forest = || held().map(|fitted| fitted.0);
    match job {
        "fit" => {
            let (table, foreign, request) =
                (given.table()?, given.foreign()?, silvics_host::request(given.json("options")?)?);
            let for_diagnosis = given.json("for_diagnosis")? == true;
            let fit = |runtime: &Runtime| {
                silvics_host::fit(
                    Dataset::new(&table, &request.roles, runtime)?,
                    &request.forest,
                    foreign.as_ref(),
                    for_diagnosis,
                    runtime,
                )
            };
            Ok(Fitted(session()?.run(fit)?, request).into_external_pointer())
        }
        "is_alive" => forest().is_ok().try_into(),
        "examine" => {
            let Fitted(forest, request) = held()?;
            let command = given.text("command")?;
            let request = silvics_host::later_request(&request, given.json("options")?)?;
            session()?
                .run(|runtime| silvics_host::examine(&forest, command, &request, runtime))?
                .try_into()
        }
        "warnings" => silvics_host::spelling_warnings(forest()?.data()).try_into(),
        "model" => LazyBytes::new(Model::from(&forest()?)).into_altrep(),
        "save" => {
            let path = given.text("file")?;
            silvics_host::save(&given.model()?, path.as_ref())
                .map_err(|cause| savvy::Error::new(cause.to_string()))?;
            path.try_into()
        }
        "importance_options" => silvics_host::importance_options().try_into(),
        "table" => to_frame(&silvics_host::table(given.text("json")?, given.text("part")?)?),
        "describe" => {
            let model = given.model()?;
            let names: Vec<&str> = model.inputs.iter().map(|input| &*input.name).collect();

            to_r(
                &serde_json::json!({"inputs": names, "exposure": model.exposure, "target": model.target, "trees": model.tree_count()}),
            )
        }
        "oob" => predictions(RowPredictions::out_of_bag(&forest()?), Vec::new()),
        "predict" => {
            let (model, table) = (given.model()?, given.table()?);
            let (rows, unseen) =
                session()?.run(|runtime| RowPredictions::new(&model, &table, runtime))?;
            predictions(rows, silvics_host::level_warnings(&model, &unseen))
        }
        "parse" => to_r(&serde_json::from_str(given.text("json")?)?),
        "render" => silvics_host::render(given.text("json")?, given.text("form")?)?.try_into(),
        "compare" => silvics_host::compare(given.text("a")?, given.text("b")?)?.to_vec().try_into(),
        "sweep" => {
            let options = given.json("options")?;
            session()?.run(|runtime| silvics_host::sweep(options, runtime))?.to_vec().try_into()
        }
        _ => Err(savvy::Error::new("there is no such job")),
    }
}

fn predictions(rows: RowPredictions, warnings: Vec<String>) -> Result<Sexp> {
    let names = ["classes", "predictions", "probabilities", "warnings"];
    list(4, Some(&names), |place| match place {
        0 => rows.classes.clone().try_into(),
        1 => rows.predictions[..].try_into(),
        2 => rows.probabilities[..].try_into(),
        _ => warnings.clone().try_into(),
    })
}
