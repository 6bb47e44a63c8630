//! Where results go. No output replaces an input, and none is ever left half written.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;
use silvics_host::{replace, resolve};

/// An option, and the file that it names if it was given.
pub type Output<'a> = (&'static str, &'a Option<PathBuf>);

fn is_stdout(path: &Path) -> bool {
    path == Path::new("-")
}

/// The checked outputs of one command.
pub struct Outputs {
    stdout_taken: bool,
}

impl Outputs {
    /// Refuses, before any work is done, what could not or must not be written.
    pub fn check(inputs: &[&Path], outputs: &[Output<'_>]) -> Result<Self> {
        let mut taken: Vec<(&str, PathBuf)> = Vec::new();
        for (option, path) in
            outputs.iter().filter_map(|(option, path)| Some((*option, path.as_ref()?)))
        {
            let place = match is_stdout(path) {
                true => path.clone(),
                false => {
                    resolve(path).with_context(|| format!("{option} cannot write to {path:?}"))?
                }
            };
            ensure!(!place.is_dir(), "{option} names a folder, {path:?}");
            let handle = |path: &Path| {
                if is_stdout(path) { Handle::stdin() } else { Handle::from_path(path) }.ok()
            };
            let is_input = |input: &&Path| {
                path.is_file()
                    && (is_stdout(input) || input.is_file())
                    && handle(input).is_some_and(|input| Some(input) == handle(path))
            };
            ensure!(!inputs.iter().any(is_input), "{option} would overwrite the input {path:?}");
            if let Some((other, _)) = taken.iter().find(|(_, known)| *known == place) {
                bail!("{other} and {option} both write to {path:?}");
            }
            taken.push((option, place));
        }
        Ok(Self { stdout_taken: taken.iter().any(|(_, path)| is_stdout(path)) })
    }

    pub fn write<T: AsRef<[u8]>>(
        &self,
        path: &Option<PathBuf>,
        content: impl FnOnce() -> T,
    ) -> Result<()> {
        match path {
            None => Ok(()),
            Some(path) if is_stdout(path) => print(content().as_ref()).map(drop),
            Some(path) => {
                replace(path, content().as_ref()).with_context(|| format!("cannot write {path:?}"))
            }
        }
    }

    /// Shows the screen, unless a file has taken its place.
    pub fn show(&self, screen: impl FnOnce() -> String) -> Result<()> {
        if self.stdout_taken { Ok(()) } else { print(screen().as_bytes()).map(drop) }
    }
}

/// False if the reader has seen enough, which is no error.
pub fn print(bytes: &[u8]) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        outcome => outcome.map(|()| true).context("cannot write to standard output"),
    }
}
