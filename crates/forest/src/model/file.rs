//! A model as bytes: magic, format version, length, payload and checksum.
//!
//! The payload's encoding is positional, so the structs of a released version never change. A new
//! version gets structs of its own, and a reader for each older one stays.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Input, InputKind, Model};
use crate::tree::{Node, Rule};
use crate::{Error, Result, Task, Tree};

const MAGIC: &[u8; 8] = b"\x89silvics";
const VERSION: u32 = 1;
const HEADER: usize = MAGIC.len() + size_of::<u32>() + size_of::<u64>();
const TASKS: [Task; 3] = [Task::Classification, Task::Regression, Task::Poisson];

#[derive(Serialize, Deserialize)]
struct ModelV1 {
    /// Each input's name, its kind (0 numbers, 1 dates, 2 levels) and its levels.
    inputs: Vec<(String, u8, Vec<String>)>,
    target: String,
    task: u8,
    classes: Vec<(String, u64)>,
    balanced: bool,
    exposure: Option<String>,
    trees: Vec<TreeV1>,
}

/// The nodes come level by level, so the children of split `k` are nodes `2k + 1` and `2k + 2`, and
/// no file can describe a loop. Each node takes what it needs from the two lists in turn.
#[derive(Default, Serialize, Deserialize)]
struct TreeV1 {
    /// A leaf is 0, followed with many classes by how many it holds and by each of them. A split is 1
    /// plus twice its input, plus 1 if blanks go right; for levels, how many go left and each follow.
    words: Vec<u32>,
    /// Thresholds, leaf values, and the class shares of mixed leaves.
    numbers: Vec<f64>,
}

impl Model {
    pub fn to_bytes(&self) -> Vec<u8> {
        let input = |input: &Input| match &input.kind {
            InputKind::Numbers => (input.name.clone(), 0, Vec::new()),
            InputKind::Dates => (input.name.clone(), 1, Vec::new()),
            InputKind::Levels(levels) => (input.name.clone(), 2, levels.clone()),
        };
        let stored = ModelV1 {
            inputs: self.inputs.iter().map(input).collect(),
            target: self.target.clone(),
            task: TASKS.iter().position(|&task| task == self.task).unwrap_or(0) as u8,
            classes: self
                .classes
                .iter()
                .cloned()
                .zip(self.class_sizes.iter().map(|&size| size as u64))
                .collect(),
            balanced: self.balanced,
            exposure: self.exposure.clone(),
            trees: self.trees.iter().map(|tree| store(tree)).collect(),
        };
        Self::frame(&postcard::to_stdvec(&stored).expect("every length is known"))
    }

    /// A payload with its header and checksum.
    #[doc(hidden)]
    pub fn frame(payload: &[u8]) -> Vec<u8> {
        let mut bytes =
            [&MAGIC[..], &VERSION.to_le_bytes(), &(payload.len() as u64).to_le_bytes(), payload]
                .concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Checks everything that prediction relies on, so that no file can make it panic or hang.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let fault = |problem: &str| Error::Model(problem.into());
        let rest = bytes.strip_prefix(MAGIC).ok_or_else(|| fault("it is not a silvics model"))?;
        let cut_short = || fault("it is cut short");
        let (version, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(Error::Model(format!(
                "it has format version {version}, and this silvics reads version {VERSION}; a newer silvics may read it"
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
        let stored = postcard::take_from_bytes(payload).ok().filter(|(_, rest)| rest.is_empty());
        stored
            .and_then(|(stored, _)| restore(stored))
            .ok_or_else(|| fault("it is damaged: it does not describe a forest"))
    }
}

fn store(tree: &Tree) -> TreeV1 {
    let (mut stored, mut queue) = (TreeV1::default(), std::collections::VecDeque::from([0]));
    let mut outputs = Vec::new();
    while let Some(at) = queue.pop_front() {
        let Some((input, left)) = tree.split(at) else {
            outputs.clear();
            tree.for_each_output(at as u32, |class, value| outputs.push((class as u32, value)));
            stored.words.push(0);
            if !tree.shares.is_empty() {
                stored.words.extend(
                    [outputs.len() as u32].into_iter().chain(outputs.iter().map(|own| own.0)),
                );
            }
            stored.numbers.extend(
                outputs
                    .iter()
                    .map(|own| own.1)
                    .filter(|_| tree.shares.is_empty() || outputs.len() > 1),
            );
            continue;
        };
        stored
            .words
            .push(1 + 2 * input as u32 + u32::from(tree.nodes[at].has_rule(Rule::BlankRight)));
        match tree.threshold(at) {
            Some((_, threshold)) => stored.numbers.push(threshold),
            None => {
                let levels = tree.left_levels(at);
                stored.words.extend([levels.len() as u32].into_iter().chain(levels));
            }
        }
        queue.extend([left, left + 1]);
    }
    stored
}

fn restore(stored: ModelV1) -> Option<Model> {
    let input = |(name, kind, levels)| {
        Some(Input {
            name,
            kind: [InputKind::Numbers, InputKind::Dates, InputKind::Levels(levels)]
                .into_iter()
                .nth(usize::from(kind))?,
        })
    };
    let task = *TASKS.get(usize::from(stored.task))?;
    let (classes, sizes): (Vec<String>, Vec<u64>) = stored.classes.into_iter().unzip();
    let mut model = Model {
        inputs: stored.inputs.into_iter().map(input).collect::<Option<_>>()?,
        target: stored.target,
        task,
        class_sizes: sizes
            .into_iter()
            .map(|size| usize::try_from(size).ok().filter(|&size| size > 0))
            .collect::<Option<_>>()?,
        classes,
        balanced: stored.balanced,
        exposure: stored.exposure,
        trees: Vec::new(),
    };
    let allowed = if task == Task::Classification { 2..=crate::Target::MAX_CLASSES } else { 0..=0 };
    if !allowed.contains(&model.classes.len())
        || model.inputs.is_empty()
        || stored.trees.is_empty()
        || (model.balanced && model.classes.is_empty())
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
    let (mut words, mut numbers) = (stored.words.into_iter(), stored.numbers.into_iter());
    let values = if model.classes.is_empty() { -1e100..=1e100 } else { 0.0..=1.0 + 1e-9 };
    let (mut tree, mut at) = (Tree::default(), 0);
    tree.push_node();
    while at < tree.node_count() as u32 {
        match words.next()?.checked_sub(1) {
            None if model.outputs() == 1 => {
                tree.set_value(at, numbers.next().filter(|value| values.contains(value))?)
            }
            None => {
                let count = words.next().filter(|&count| count > 0)?;
                let share = |_| {
                    let class = words.next().filter(|&class| (class as usize) < model.outputs())?;
                    Some((
                        class,
                        if count == 1 {
                            1.0
                        } else {
                            numbers.next().filter(|value| values.contains(value))?
                        },
                    ))
                };
                tree.append_shares(at, &(0..count).map(share).collect::<Option<Vec<_>>>()?);
            }
            Some(test) => {
                let (rule, cut) = if let InputKind::Levels(known) =
                    &model.inputs.get(test as usize / 2)?.kind
                {
                    let levels = (0..words.next()?)
                        .map(|_| words.next().filter(|&level| level as usize <= known.len() + 1));
                    tree.list_levels(known.len(), &mut levels.collect::<Option<_>>()?)
                } else {
                    tree.set_value(at, numbers.next().filter(|threshold| !threshold.is_nan())?);
                    (if test % 2 == 1 { Rule::BlankRight } else { Rule::BlankLeft }, 0)
                };
                tree.nodes[at as usize] = Node::split(test / 2, rule, cut, tree.push_node());
                tree.push_node();
            }
        }
        at += 1;
    }
    tree.mark_leaves(0);
    (words.next().is_none() && numbers.next().is_none()).then_some(tree)
}
