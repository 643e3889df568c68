//! Rendering a message for each front end: the command, Python, and the page that either draws.

use quasinorm_table::message::{Argument, Flag, Message, Part};

use crate::text::separated;

/// Whom a message is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    /// A user of the command, who has flags, and a file with lines.
    #[default]
    Command,
    /// A user of the Python package, who has parameters, and a frame with rows.
    Python,
}

impl Audience {
    /// The message as plain text, with names in backticks.
    pub fn text(self, message: &Message) -> String {
        message.parts().iter().map(|part| self.part(part)).collect()
    }

    /// The message for a page: its pieces, each with whether it is shown as code.
    pub(crate) fn spans(self, message: &Message) -> Vec<(String, bool)> {
        let span = |part: &Part| match part {
            Part::Name(name) => (name.clone(), true),
            Part::Option(..) => (self.part(part), true),
            Part::Words(words) => (separated(words), false),
            Part::Line(_) | Part::Lines(_) => (self.part(part), false),
        };
        message.parts().iter().map(span).collect()
    }

    fn part(self, part: &Part) -> String {
        match (self, part) {
            (Self::Python, Part::Line(row)) => format!("row {row}"),
            (Self::Python, Part::Lines(rows)) => Part::numbered("row", rows),
            (Self::Python, Part::Option(flag, argument)) => parameter(*flag, argument.as_ref()),
            (Self::Python, Part::Words(_) | Part::Name(_)) | (Self::Command, _) => part.to_string(),
        }
    }
}

/// An option as Python code.
fn parameter(flag: Flag, argument: Option<&Argument>) -> String {
    let name = match flag {
        // These are no keyword arguments.
        Flag::Mean => return "predict_mean".into(),
        Flag::Probabilities => return "predict_proba".into(),
        Flag::Target => return "y".into(),
        Flag::Verbose => return "notes_".into(),
        Flag::Group => "groups",
        Flag::DateOrder => "date_order",
        Flag::LossScale => "loss_scale",
        alike => alike.name(),
    };
    let takes_a_list = matches!(flag, Flag::Missing | Flag::Valid);
    match argument {
        None => format!("{name}="),
        Some(Argument::Number(value)) if takes_a_list => format!("{name}=[{value}]"),
        Some(Argument::Number(value)) => format!("{name}={value}"),
        Some(Argument::Choice(choice)) => format!("{name}={choice:?}"),
        Some(Argument::Column(column)) => format!("{name}={column:?}"),
    }
}

#[test]
fn each_audience_gets_its_own_options_and_rows_and_the_same_names() {
    let message = quasinorm_table::message![
        Part::Line(3),
        " of ",
        quasinorm_table::message::quoted("--a` line 2"),
        ": ",
        Message::join(
            [
                Flag::Drop.into(),
                Flag::Missing.number(-9.5).into(),
                Flag::Group.column("a").into(),
                Flag::DateOrder.choice("dmy").into()
            ],
            ", "
        )
    ];
    assert_eq!(
        Audience::Command.text(&message),
        "line 3 of `--a` line 2`: --drop, --missing -9.5, --group `a`, --date-order dmy"
    );
    assert_eq!(
        Audience::Python.text(&message),
        r#"row 3 of `--a` line 2`: drop=, missing=[-9.5], groups="a", date_order="dmy""#
    );
    assert_eq!(Audience::Python.spans(&message)[2], ("--a` line 2".into(), true));
}
