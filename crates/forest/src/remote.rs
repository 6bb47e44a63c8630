//! Handing jobs to workers on other machines.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Runs jobs on workers that each hold a copy of one data set.
pub trait Remote: Send + Sync {
    /// Calls `take` with each job's answer, in the jobs' order.
    fn run(&self, jobs: Vec<Vec<u8>>, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;
}

/// Turns a job or an answer into bytes, which only the same version of silvics can read.
pub fn pack(message: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(message).expect("every length is known")
}

/// Reads what [`pack`] wrote.
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes)
        .map_err(|_| Error::Worker("a worker has another version of silvics".into()))
}
