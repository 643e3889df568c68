//! Sentences for people, made of typed parts. Each front end renders the parts in its own way, so
//! none has to read a sentence to find a name, an option or a row in it.

use std::borrow::Cow;
use std::fmt;

/// Enough to recognise a name or a cell, and short enough to keep a sentence readable.
pub const MOST_CHARACTERS: usize = 60;
/// A longer list would not be read.
pub const MOST_NAMES: usize = 12;

/// A sentence. `Display` renders it for a terminal: names are in backticks, and options are the
/// flags of the `quasinorm` command.
///
/// ```
/// use quasinorm_table::message;
/// use quasinorm_table::message::{Flag, Part, quoted};
///
/// let advice = message![quoted("age"), " is -9 on ", Part::Line(4), "; give ", Flag::Missing.number(-9.0)];
/// assert_eq!(advice.to_string(), "`age` is -9 on line 4; give --missing -9");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message(Vec<Part>);

/// One piece of a [`Message`].
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Words that every front end shows as they are.
    Words(Cow<'static, str>),
    /// A user's own text, such as a column's name or a cell. It is already [`shortened`].
    Name(String),
    /// A line of a file, or a row of a frame.
    Line(u64),
    /// Several of them.
    Lines(Vec<u64>),
    /// Something that the user can set, and the value to give it.
    Option(Flag, Option<Argument>),
}

/// Something that the user can set. Each is named after the command's flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the command's manual describes each flag")]
pub enum Flag {
    Categorical,
    DateOrder,
    Decimal,
    Delimiter,
    Drop,
    Encoding,
    Group,
    Header,
    Hidden,
    Keep,
    LossScale,
    Mean,
    Missing,
    P,
    Probabilities,
    Radius,
    Restarts,
    Ridge,
    Sheet,
    Target,
    Time,
    Valid,
    Verbose,
}

/// The value of a [`Flag`].
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// A number.
    Number(f64),
    /// One of the option's choices, such as `dmy`.
    Choice(&'static str),
    /// A column's name, already [`shortened`].
    Column(String),
}

/// Joins words, [parts](Part), [flags](Flag) and other messages into a [`Message`].
#[macro_export]
macro_rules! message {
    ($($piece:expr),* $(,)?) => {
        $crate::message::Message::default()$(.then($piece))*
    };
}

impl Message {
    /// The parts, in order.
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    /// This message, followed by more.
    #[must_use]
    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.0.extend(more.into().0);
        self
    }

    /// The messages, with the separator between each two.
    pub fn join(messages: impl IntoIterator<Item = Self>, separator: &'static str) -> Self {
        messages.into_iter().reduce(|all, next| all.then(separator).then(next)).unwrap_or_default()
    }
}

impl Flag {
    /// Its name on the command line, without the dashes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Categorical => "categorical",
            Self::DateOrder => "date-order",
            Self::Decimal => "decimal",
            Self::Delimiter => "delimiter",
            Self::Drop => "drop",
            Self::Encoding => "encoding",
            Self::Group => "group",
            Self::Header => "header",
            Self::Hidden => "hidden",
            Self::Keep => "keep",
            Self::LossScale => "loss-scale",
            Self::Mean => "mean",
            Self::Missing => "missing",
            Self::P => "p",
            Self::Probabilities => "probabilities",
            Self::Radius => "radius",
            Self::Restarts => "restarts",
            Self::Ridge => "ridge",
            Self::Sheet => "sheet",
            Self::Target => "target",
            Self::Time => "time",
            Self::Valid => "valid",
            Self::Verbose => "verbose",
        }
    }

    /// The option, set to a number.
    pub fn number(self, value: f64) -> Part {
        Part::Option(self, Some(Argument::Number(value)))
    }

    /// The option, set to one of its choices.
    pub fn choice(self, choice: &'static str) -> Part {
        Part::Option(self, Some(Argument::Choice(choice)))
    }

    /// The option, set to a column.
    pub fn column(self, name: &str) -> Part {
        Part::Option(self, Some(Argument::Column(shortened(name, MOST_CHARACTERS))))
    }
}

impl From<Part> for Message {
    fn from(part: Part) -> Self {
        Self(vec![part])
    }
}

impl From<Flag> for Message {
    fn from(flag: Flag) -> Self {
        Part::Option(flag, None).into()
    }
}

impl From<&'static str> for Message {
    fn from(words: &'static str) -> Self {
        Part::Words(words.into()).into()
    }
}

impl From<String> for Message {
    fn from(words: String) -> Self {
        Part::Words(words.into()).into()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| part.fmt(formatter))
    }
}

impl Part {
    /// Such as "lines 3, 8, 5".
    pub fn numbered(noun: &str, numbers: &[u64]) -> String {
        let list: Vec<String> = numbers.iter().map(u64::to_string).collect();
        format!("{noun}{} {}", if list.len() == 1 { "" } else { "s" }, list.join(", "))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Words(words) => formatter.write_str(words),
            Self::Name(name) => write!(formatter, "`{name}`"),
            Self::Line(line) => write!(formatter, "line {line}"),
            Self::Lines(lines) => formatter.write_str(&Self::numbered("line", lines)),
            Self::Option(flag, argument) => {
                write!(formatter, "--{}", flag.name())?;
                match argument {
                    None => Ok(()),
                    Some(Argument::Number(value)) => write!(formatter, " {value}"),
                    Some(Argument::Choice(choice)) => write!(formatter, " {choice}"),
                    Some(Argument::Column(name)) => write!(formatter, " `{name}`"),
                }
            }
        }
    }
}

/// The first `most` characters of a user's text, with a space for each control character.
pub fn shortened(text: &str, most: usize) -> String {
    let shown: String =
        text.chars().take(most).map(|c| if c.is_control() { ' ' } else { c }).collect();
    if text.chars().nth(most).is_some() { shown + "…" } else { shown }
}

/// A user's text, as a [name](Part::Name).
pub fn quoted(text: &str) -> Message {
    Part::Name(shortened(text, MOST_CHARACTERS)).into()
}

/// The first few names, and how many more there are.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Message {
    first_few(names.into_iter().map(|name| quoted(name.as_ref())))
}

/// The first few items, and how many more there are.
pub(crate) fn first_few(mut items: impl Iterator<Item = Message>) -> Message {
    let shown = Message::join(items.by_ref().take(MOST_NAMES), ", ");
    match items.count() {
        0 => shown,
        more => shown.then(format!(" and {more} more")),
    }
}

/// `1 row`, `2 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
