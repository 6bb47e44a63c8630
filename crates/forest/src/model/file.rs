//! A model as bytes: magic, format version, length, payload and checksum.
//!
//! The payload's encoding is positional, so the structs of a released version never change. A new
//! version gets structs of its own, and a reader for each older one stays. Version 2 is version 1
//! followed by some JSON. A model that needs none of that is written as version 1, which every
//! release can read.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Input, InputKind, Model};
use crate::tree::NumberTest;
use crate::{Error, PriorCorrection, Result, Task, Tree};

const MAGIC: &[u8; 8] = b"\x89silvics";
const FIRST_VERSION: u32 = 1;
const LATEST_VERSION: u32 = 2;
const HEADER: usize = MAGIC.len() + size_of::<u32>() + size_of::<u64>();

/// A class share may pass 1 by rounding, but no further than this.
const MAX_SHARE: f64 = 1.0 + 1e-9;
/// No target can give a larger leaf, and leaves within it cannot overflow when they are summed.
const MAX_LEAF: f64 = 1e100;

#[derive(Serialize, Deserialize)]
struct InputV1 {
    name: String,
    kind: u8,
    /// It is empty unless the input is a factor.
    levels: Vec<String>,
}

impl InputV1 {
    const NUMBERS: u8 = 0;
    const DATES: u8 = 1;
    const LEVELS: u8 = 2;

    fn of(input: &Input) -> Self {
        let name = input.name.clone();
        match &input.kind {
            InputKind::Numbers => Self { name, kind: Self::NUMBERS, levels: Vec::new() },
            InputKind::Dates => Self { name, kind: Self::DATES, levels: Vec::new() },
            InputKind::Levels(levels) => Self { name, kind: Self::LEVELS, levels: levels.clone() },
        }
    }

    fn restore(self) -> Option<Input> {
        let kind = match self.kind {
            Self::NUMBERS => InputKind::Numbers,
            Self::DATES => InputKind::Dates,
            Self::LEVELS => InputKind::Levels(self.levels),
            _ => return None,
        };
        Some(Input { name: self.name, kind })
    }
}

#[derive(Serialize, Deserialize)]
struct ModelV1 {
    inputs: Vec<InputV1>,
    target: String,
    task: u8,
    /// Each class's label and its number of training rows.
    classes: Vec<(String, u64)>,
    balanced: bool,
    exposure: Option<String>,
    trees: Vec<TreeV1>,
}

/// What version 2 adds. An unknown field is refused, since predictions would be wrong without it.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AdditionsV2 {
    /// The calibrated factors of a forest that drew its classes equally.
    class_factors: Option<Vec<f64>>,
    merges_spellings: bool,
}

/// The nodes come level by level, so the children of split `k` are nodes `2k + 1` and `2k + 2`, and
/// no file can describe a loop. Each node takes what it needs from the two lists in turn.
#[derive(Default, Serialize, Deserialize)]
struct TreeV1 {
    /// A leaf is the word 0. With many classes, there follow the number of classes that it holds
    /// and then those classes.
    ///
    /// A split is 1 plus twice its input, plus 1 if blanks go right. For a factor, there follow the
    /// number of levels that go left and then those levels.
    words: Vec<u32>,
    /// Thresholds, leaf values, and the class shares of mixed leaves.
    numbers: Vec<f64>,
}

impl Model {
    /// Returns the contents of a model file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let stored = ModelV1 {
            inputs: self.inputs.iter().map(InputV1::of).collect(),
            target: self.target.clone(),
            task: self.task.response().file_code(),
            classes: self
                .classes
                .iter()
                .cloned()
                .zip(self.class_sizes.iter().map(|&size| size as u64))
                .collect(),
            balanced: self.correction.is_needed(),
            exposure: self.exposure.clone(),
            trees: self.trees.iter().map(|tree| TreeV1::of(tree, self)).collect(),
        };
        let additions = AdditionsV2 {
            class_factors: self.correction.calibrated_factors().map(<[f64]>::to_vec),
            merges_spellings: self.merges_spellings,
        };
        let mut payload = postcard::to_stdvec(&stored).expect("every length is known");
        if additions == AdditionsV2::default() {
            return Self::frame(FIRST_VERSION, &payload);
        }
        serde_json::to_writer(&mut payload, &additions).expect("they hold no map");
        Self::frame(LATEST_VERSION, &payload)
    }

    /// Puts the header before a payload, and the checksum after it.
    #[doc(hidden)]
    pub fn frame(version: u32, payload: &[u8]) -> Vec<u8> {
        let mut bytes =
            [&MAGIC[..], &version.to_le_bytes(), &(payload.len() as u64).to_le_bytes(), payload]
                .concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads a model file. It checks everything that prediction relies on, so that no file can make
    /// prediction panic or hang.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (version, payload) = unframe(bytes)?;
        let read = || {
            let (stored, rest) = postcard::take_from_bytes(payload).ok()?;
            let additions = if version == FIRST_VERSION {
                rest.is_empty().then(AdditionsV2::default)?
            } else {
                serde_json::from_slice(rest).ok()?
            };
            restore(stored, additions)
        };
        read().ok_or_else(|| fault("it is damaged: it does not describe a forest"))
    }
}

fn fault(problem: &str) -> Error {
    Error::Model(problem.into())
}

/// Checks a file's header and checksum, and returns its version and its payload.
fn unframe(bytes: &[u8]) -> Result<(u32, &[u8])> {
    let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| fault("it is not a silvics model"))?;
    let cut_short = || fault("it is cut short");
    let (version, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
    let version = u32::from_le_bytes(*version);
    if !(FIRST_VERSION..=LATEST_VERSION).contains(&version) {
        return Err(fault(&format!(
            "it has format version {version}, and this silvics reads up to version {LATEST_VERSION}; a newer silvics may read it"
        )));
    }
    let (length, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
    let whole = rest
        .split_last_chunk()
        .filter(|(payload, _)| payload.len() as u64 >= u64::from_le_bytes(*length));
    let (payload, checksum) = whole.ok_or_else(cut_short)?;
    if crc32fast::hash(&bytes[..HEADER + payload.len()]) != u32::from_le_bytes(*checksum) {
        return Err(fault("it is damaged: its checksum does not match"));
    }
    Ok((version, payload))
}

impl TreeV1 {
    fn of(tree: &Tree, model: &Model) -> Self {
        let mut stored = Self::default();
        let mut queue = std::collections::VecDeque::from([0]);
        let mut shares = Vec::new();
        while let Some(at) = queue.pop_front() {
            if let Some((predictor, left)) = tree.split(at) {
                stored.push_split(tree, at, model.input_of[predictor] as u32);
                queue.extend([left, left + 1]);
            } else if model.outputs() == 1 {
                stored.words.push(0);
                stored.numbers.push(tree.value(at as u32));
            } else {
                shares.clear();
                tree.for_each_output(at as u32, |class, share| shares.push((class as u32, share)));
                stored.push_shares(&shares);
            }
        }
        stored
    }

    fn push_split(&mut self, tree: &Tree, at: usize, input: u32) {
        if let Some(test) = tree.topology.number_test(at) {
            self.words.push(1 + 2 * input + u32::from(test.blanks_right));
            self.numbers.push(test.threshold);
        } else {
            let levels = tree.topology.left_levels(at);
            self.words.extend([1 + 2 * input, levels.len() as u32]);
            self.words.extend(levels);
        }
    }

    fn push_shares(&mut self, shares: &[(u32, f64)]) {
        self.words.extend([0, shares.len() as u32]);
        self.words.extend(shares.iter().map(|&(class, _)| class));
        if shares.len() > 1 {
            self.numbers.extend(shares.iter().map(|&(_, share)| share));
        }
    }
}

/// Builds the model, or returns `None` if no forest could have been stored so.
fn restore(stored: ModelV1, additions: AdditionsV2) -> Option<Model> {
    let task = *Task::VARIANTS.iter().find(|task| task.response().file_code() == stored.task)?;
    let (classes, sizes): (Vec<String>, Vec<u64>) = stored.classes.into_iter().unzip();
    let size = |size| usize::try_from(size).ok().filter(|&size| size > 0);
    let class_sizes: Vec<usize> = sizes.into_iter().map(size).collect::<Option<_>>()?;
    let correction = match additions.class_factors {
        Some(factors) if stored.balanced => PriorCorrection::with_factors(&class_sizes, factors)?,
        Some(_) => return None,
        None if stored.balanced => PriorCorrection::by_class_sizes(&class_sizes),
        None => PriorCorrection::none(&class_sizes),
    };
    let mut model = Model {
        input_of: (0..stored.inputs.len()).collect(),
        inputs: stored.inputs.into_iter().map(InputV1::restore).collect::<Option<_>>()?,
        target: stored.target,
        task,
        class_sizes,
        classes,
        correction,
        merges_spellings: additions.merges_spellings,
        exposure: stored.exposure,
        trees: Vec::new(),
    };
    let allowed = if task.has_classes() { 2..=crate::Target::MAX_CLASSES } else { 0..=0 };
    if !allowed.contains(&model.classes.len())
        || model.inputs.is_empty()
        || stored.trees.is_empty()
        || (stored.balanced && model.classes.is_empty())
    {
        return None;
    }
    model.trees = stored
        .trees
        .into_iter()
        .map(|tree| restore_tree(tree, &model).map(Arc::new))
        .collect::<Option<_>>()?;
    Some(model)
}

fn restore_tree(stored: TreeV1, model: &Model) -> Option<Tree> {
    let mut reader =
        TreeReader { words: stored.words.into_iter(), numbers: stored.numbers.into_iter(), model };
    let mut tree = Tree::without_weights(model.outputs());
    let mut at = tree.push_root();
    while at < tree.node_count() as u32 {
        match reader.words.next()?.checked_sub(1) {
            Some(test) => reader.read_split(&mut tree, at, test)?,
            None if model.outputs() == 1 => tree.leaves.set(at, [(0, reader.read_prediction()?)]),
            None => tree.leaves.set(at, reader.read_shares()?),
        }
        at += 1;
    }
    tree.topology.mark_leaves(0);
    (reader.words.next().is_none() && reader.numbers.next().is_none()).then_some(tree)
}

/// What is left of a stored tree. Each method gives `None` for something that no forest could hold.
struct TreeReader<'a> {
    words: std::vec::IntoIter<u32>,
    numbers: std::vec::IntoIter<f64>,
    model: &'a Model,
}

impl TreeReader<'_> {
    fn read_prediction(&mut self) -> Option<f64> {
        let possible =
            if self.model.task.has_classes() { 0.0..=MAX_SHARE } else { -MAX_LEAF..=MAX_LEAF };
        self.numbers.next().filter(|value| possible.contains(value))
    }

    fn read_shares(&mut self) -> Option<Vec<(u32, f64)>> {
        let count = self.words.next().filter(|&count| count > 0)?;
        let read_share = |_| {
            let class =
                self.words.next().filter(|&class| (class as usize) < self.model.outputs())?;
            Some((class, if count == 1 { 1.0 } else { self.read_prediction()? }))
        };
        (0..count).map(read_share).collect()
    }

    /// Reads the split at node `at`. `test` is twice the input's index, plus 1 if blanks go right.
    fn read_split(&mut self, tree: &mut Tree, at: u32, test: u32) -> Option<()> {
        let input = test / 2;
        if let InputKind::Levels(known) = &self.model.inputs.get(input as usize)?.kind {
            let count = self.words.next()?;
            let read_level =
                |_| self.words.next().filter(|&level| level as usize <= known.len() + 1);
            let mut levels = (0..count).map(read_level).collect::<Option<_>>()?;
            tree.split_on_levels(at, input, known.len(), &mut levels);
        } else {
            let threshold = self.numbers.next().filter(|threshold| !threshold.is_nan())?;
            tree.split_on_number(
                at,
                input,
                NumberTest { cut: 0, threshold, blanks_right: test % 2 == 1 },
            );
        }
        Some(())
    }
}
