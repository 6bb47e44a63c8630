//! Running the binary in a scratch folder.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub const CREDIT: &str = include_str!("../../../../examples/credit.csv");

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// With `data` in `data.csv`.
    pub fn with(data: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("data.csv", data);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_silvics"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    #[track_caller]
    pub fn stdout(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn stderr(&self, arguments: &str) -> String {
        String::from_utf8(self.run(arguments).stderr).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.stdout(&format!("{arguments} --json -"))).unwrap()
    }

    /// The command must end with status 2, print no result, and name each of `causes`.
    #[track_caller]
    pub fn assert_refused(&self, arguments: &str, causes: &[&str]) {
        let output = self.run(arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.code(), output.stdout.len()),
            (Some(2), 0),
            "{arguments}: {message}"
        );
        assert!(causes.iter().all(|cause| message.contains(cause)), "{arguments}: {message}");
    }
}

/// The example table's first rows, for tests that need no more.
pub fn short_credit() -> String {
    CREDIT.split_inclusive('\n').take(301).collect()
}

pub fn values(results: &Value, entry: usize) -> Vec<f64> {
    results["importance"][entry]["values"]
        .as_array()
        .unwrap()
        .iter()
        .map(|value| value["value"].as_f64().unwrap())
        .collect()
}
