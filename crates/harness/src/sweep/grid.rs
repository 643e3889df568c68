//! The fields that a sweep varies, and their combinations.

use anyhow::{Context, Result, bail, ensure};

use crate::file::tree::Node;

const MAX_SETTINGS: usize = 1000;
/// A change of one of these would give the settings different problems, or be no setting at all.
const FIXED: [&str; 5] = ["version", "extends", "id", "published", "problems"];

/// Every combination of some fields' values. The first field's value changes fastest, so each run
/// of that many settings differs in nothing else.
#[derive(Clone, Debug)]
pub(super) struct Grid {
    pub(super) fields: Vec<String>,
    values: Vec<Vec<Node>>,
}

impl Grid {
    /// From at least one `FIELD=V1,V2,…`.
    pub(super) fn parse(arguments: &[String]) -> Result<Self> {
        ensure!(!arguments.is_empty(), "give at least one --vary FIELD=V1,V2,…");
        let mut grid = Self { fields: Vec::new(), values: Vec::new() };
        for argument in arguments {
            grid.add(argument).with_context(|| format!("--vary {argument:.60}"))?;
        }
        let settings: f64 = grid.values.iter().map(|values| values.len() as f64).product();
        ensure!(
            settings <= MAX_SETTINGS as f64,
            "the sweep has {settings} settings, but the limit is {MAX_SETTINGS}; give fewer values"
        );
        Ok(grid)
    }

    fn add(&mut self, argument: &str) -> Result<()> {
        let (field, list) = argument.split_once('=').context("write it as FIELD=V1,V2,…")?;
        let field = field.trim();
        ensure!(!FIXED.contains(&field), "all settings share `{field}`; change it in the file");
        for earlier in &self.fields {
            ensure!(
                !format!("{earlier}.").starts_with(&format!("{field}.")),
                "it would overwrite `{earlier}`; give a field once, and a whole before its parts"
            );
        }
        let parsed = Node::parse(&format!("[{list}]"))
            .context("separate the values by commas, and put text in double quotes")?;
        match parsed {
            Node::Sequence { items, .. } if !items.is_empty() => self.values.push(items),
            _ => bail!("give at least one value"),
        }
        self.fields.push(field.into());
        Ok(())
    }

    /// The number of the first field's values.
    pub(super) fn first_count(&self) -> usize {
        self.values[0].len()
    }

    pub(super) fn len(&self) -> usize {
        self.values.iter().map(Vec::len).product()
    }

    /// Each field's value in one setting.
    pub(super) fn setting(&self, mut index: usize) -> Vec<&Node> {
        let mut setting = Vec::new();
        for values in &self.values {
            setting.push(&values[index % values.len()]);
            index /= values.len();
        }
        setting
    }

    pub(super) fn labels(&self, index: usize) -> Vec<String> {
        self.setting(index).into_iter().map(Node::to_string).collect()
    }
}
