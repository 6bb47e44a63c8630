//! A model's bytes as a raw vector that is filled only when R reads it, as `saveRDS` does.

use savvy::altrep::{AltRaw, register_altraw_class};
use savvy::{IntoExtPtrSexp, Result, savvy_init};
use silvics::Model;

pub struct LazyBytes {
    pub model: Model,
    bytes: Option<Vec<u8>>,
}

impl LazyBytes {
    pub fn new(model: Model) -> Self {
        Self { model, bytes: None }
    }

    fn bytes(&mut self) -> &[u8] {
        self.bytes.get_or_insert_with(|| self.model.to_bytes())
    }
}

impl IntoExtPtrSexp for LazyBytes {}

impl AltRaw for LazyBytes {
    const CLASS_NAME: &'static str = "silvics_model_bytes";
    const PACKAGE_NAME: &'static str = "silvics";

    fn length(&mut self) -> usize {
        self.bytes().len()
    }

    fn elt(&mut self, place: usize) -> u8 {
        self.bytes().get(place).copied().unwrap_or(0)
    }

    /// R keeps the copy, so the bytes here are freed.
    fn copy_to(&mut self, copy: &mut [u8], offset: usize) {
        copy.iter_mut()
            .zip(self.bytes().iter().skip(offset))
            .for_each(|(copy, byte)| *copy = *byte);
        self.bytes = None;
    }
}

#[savvy_init]
fn register(library: *mut savvy::ffi::DllInfo) -> Result<()> {
    register_altraw_class::<LazyBytes>(library)
}
