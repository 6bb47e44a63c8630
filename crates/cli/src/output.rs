//! Where results go. No output replaces an input, and none is ever left half written.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use silvics::bindings::{printable, resolve_path, write_file};
use silvics::{Error, Result};

/// More notes on one file than this would bury the results.
const MAX_NOTES: usize = 8;

/// An option, and the file that it names if it was given.
pub type Output<'a> = (&'static str, &'a Option<PathBuf>);

/// The checked outputs of one command.
pub struct Outputs {
    stdout_taken: bool,
}

impl Outputs {
    /// Refuses, before any work is done, what could not or must not be written.
    pub fn check(inputs: &[&Path], outputs: &[Output<'_>]) -> Result<Self> {
        let mut taken: Vec<(&str, PathBuf)> = Vec::new();
        for &(option, path) in outputs {
            let Some(path) = path else { continue };
            let destination = destination(option, path)?;
            if inputs.iter().any(|input| would_overwrite(path, input)) {
                return Err(Error::Request(format!("{option} would overwrite the input {path:?}")));
            }
            if let Some((other, _)) = taken.iter().find(|(_, known)| *known == destination) {
                return Err(Error::Request(format!("{other} and {option} both write to {path:?}")));
            }
            taken.push((option, destination));
        }
        Ok(Self { stdout_taken: taken.iter().any(|(_, path)| is_standard_stream(path)) })
    }

    /// Writes the `content` if its option was given. Otherwise the content is not even made.
    pub fn write<T: AsRef<[u8]>>(
        &self,
        path: &Option<PathBuf>,
        content: impl FnOnce() -> Result<T>,
    ) -> Result<()> {
        match path {
            None => Ok(()),
            Some(path) if is_standard_stream(path) => print(content()?.as_ref()).map(drop),
            Some(path) => write_file(path, content()?.as_ref()),
        }
    }

    /// Shows the screen, unless one of the outputs has taken its place on standard output.
    pub fn show(&self, screen: impl FnOnce() -> String) -> Result<()> {
        if self.stdout_taken { Ok(()) } else { print(screen().as_bytes()).map(drop) }
    }
}

/// The name `-` stands for standard input or standard output.
fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Returns the file that `option` would write to, after following any links in its `path`.
fn destination(option: &str, path: &Path) -> Result<PathBuf> {
    if is_standard_stream(path) {
        return Ok(path.to_owned());
    }
    let file = resolve_path(path)
        .map_err(|cause| Error::Request(format!("{option} cannot write to {path:?}: {cause}")))?;
    if file.is_dir() {
        return Err(Error::Request(format!("{option} names a folder, {path:?}")));
    }
    Ok(file)
}

fn would_overwrite(output: &Path, input: &Path) -> bool {
    // Only ordinary files are opened, since opening a pipe would wait for its other end.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let Some(output) = open(output) else { return false };
    let input = if is_standard_stream(input) { Handle::stdin().ok() } else { open(input) };
    input == Some(output)
}

/// Writes to standard output. Returns false if the reader has closed the pipe, which is no error.
pub fn print(bytes: &[u8]) -> Result<bool> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(cause) => Err(Error::Io { action: "write to standard output".into(), cause }),
    }
}

/// Writes an `error` or a `note` to standard error.
pub fn tell(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

/// Tells the first few `notes`, and how many more there are.
pub fn tell_notes(notes: &[String]) {
    notes.iter().take(MAX_NOTES).for_each(|note| tell("note", note));
    if notes.len() > MAX_NOTES {
        tell("note", &format!("{} more notes on the file", notes.len() - MAX_NOTES));
    }
}
