//! What a reader skipped, assumed or converted.

/// Something about a file that its owner should know. `Display` says it in a sentence.
///
/// One note covers all the columns of its kind, in their order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// Rows above the data were taken for titles or units.
    #[non_exhaustive]
    SkippedTitles {
        /// Their text.
        rows: Vec<String>,
    },
    /// Comments, or copies of the header, stood among the data.
    #[non_exhaustive]
    SkippedLines {
        /// How many.
        count: usize,
    },
    /// A workbook's first sheets hold no table, so a later one was read.
    #[non_exhaustive]
    SkippedSheets {
        /// Their names.
        skipped: Vec<String>,
        /// The name of the one that was read.
        read: String,
    },
    /// A sheet has hidden rows or columns, which were read like the others.
    #[non_exhaustive]
    Hidden {
        /// The rows' lines.
        lines: Vec<u64>,
        /// The number of columns.
        columns: usize,
    },
    /// A workbook's sheet "To check" has decisions on rows that its first sheet no longer has.
    #[non_exhaustive]
    LostDecisions {
        /// How many.
        rows: usize,
    },
    /// There is no header, so the columns are named by number.
    NoHeader,
    /// The header is one name short, so the first column was taken for row names.
    RowNames,
    /// Rows of totals were left out.
    #[non_exhaustive]
    Totals {
        /// Their lines.
        lines: Vec<u64>,
    },
    /// Columns repeat earlier ones' names.
    #[non_exhaustive]
    Renamed {
        /// Each one's number, from 1, and its new name.
        columns: Vec<(usize, String)>,
    },
    /// Columns are of no use as inputs, for one reason.
    #[non_exhaustive]
    LeftOut {
        /// Their names.
        columns: Vec<String>,
        /// Why.
        reason: Reason,
    },
    /// Columns were read as categories.
    #[non_exhaustive]
    Categories {
        /// Each one's name, and its categories.
        columns: Vec<(String, Vec<String>)>,
    },
    /// Columns were read as timestamps.
    #[non_exhaustive]
    Dates {
        /// Their names.
        columns: Vec<String>,
    },
    /// Columns of dates were left out, because no cell tells the day from the month.
    #[non_exhaustive]
    UnknownDateOrder {
        /// Their names.
        columns: Vec<String>,
        /// The first such date in the first of them.
        first: String,
        /// That cell's line.
        line: u64,
    },
    /// Columns of dates have years of two digits, whose century was assumed.
    #[non_exhaustive]
    ShortYears {
        /// Their names.
        columns: Vec<String>,
    },
    /// Columns have one unit in every cell, and were read as numbers.
    #[non_exhaustive]
    Units {
        /// Each one's name, and its [unit](crate::Notation::unit).
        columns: Vec<(String, String)>,
    },
    /// Columns spell a category in several ways, which were read as one.
    #[non_exhaustive]
    Spellings {
        /// Each one's name, and how many of its cells lack the commonest spelling.
        columns: Vec<(String, usize)>,
    },
    /// Columns have so many categories that the rare ones count as one.
    #[non_exhaustive]
    Pooled {
        /// Each one's name, and how many of its cells hold a rare one.
        columns: Vec<(String, usize)>,
    },
    /// Columns have missing cells.
    #[non_exhaustive]
    Gaps {
        /// Each one's name, and how many it has.
        columns: Vec<(String, usize)>,
    },
    /// Columns have a few cells that are not of their type, which were read as gaps.
    #[non_exhaustive]
    Unreadable {
        /// Each one's name, and how many it has.
        columns: Vec<(String, usize)>,
        /// The first such cell in the first of them.
        first: String,
        /// That cell's line.
        line: u64,
    },
    /// Columns have censored readings, such as `<0.5`, which were read at their limits.
    #[non_exhaustive]
    Censored {
        /// Each one's name, and how many it has.
        columns: Vec<(String, usize)>,
    },
    /// Targets have classes that the schema lacks.
    #[non_exhaustive]
    UnseenClasses {
        /// Each one's name, and how many of its cells hold one.
        columns: Vec<(String, usize)>,
        /// The first such cell in the first of them.
        first: String,
        /// That cell's line.
        line: u64,
    },
    /// Columns have categories that the schema lacks.
    #[non_exhaustive]
    UnseenCategories {
        /// Each one's name, and how many of its cells hold one.
        columns: Vec<(String, usize)>,
        /// The first such cell in the first of them.
        first: String,
        /// That cell's line.
        line: u64,
    },
}

/// Why a column is of no use as an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// All its cells are missing.
    Empty,
    /// It only names or numbers the rows.
    Identifier,
    /// It resembles dates or times, but in no spelling that can be read with certainty.
    AmbiguousDates,
    /// It is text that hardly repeats.
    FreeText,
    /// An earlier review added it, and it would give the labels away.
    Review,
}

impl Note {
    /// Whether it tells of data that could not be used as given, so that results may suffer.
    pub fn is_warning(&self) -> bool {
        matches!(
            self,
            Self::UnseenCategories { .. } | Self::UnseenClasses { .. } | Self::Unreadable { .. }
        )
    }

    /// Whether it tells of something so usual that it needs no attention.
    pub fn is_routine(&self) -> bool {
        matches!(self, Self::Categories { .. } | Self::Dates { .. } | Self::Gaps { .. })
    }

    /// Takes over the other's columns if it is of the same kind, and says whether it was.
    fn absorb(&mut self, other: &mut Self) -> bool {
        match (self, other) {
            (Self::Renamed { columns }, Self::Renamed { columns: more }) => columns.append(more),
            (Self::LeftOut { columns, reason }, Self::LeftOut { columns: more, reason: other })
                if reason == other =>
            {
                columns.append(more)
            }
            (Self::Categories { columns }, Self::Categories { columns: more }) => {
                columns.append(more)
            }
            (Self::Dates { columns }, Self::Dates { columns: more })
            | (Self::ShortYears { columns }, Self::ShortYears { columns: more })
            | (
                Self::UnknownDateOrder { columns, .. },
                Self::UnknownDateOrder { columns: more, .. },
            ) => columns.append(more),
            (Self::Units { columns }, Self::Units { columns: more }) => columns.append(more),
            (Self::Gaps { columns }, Self::Gaps { columns: more })
            | (Self::Spellings { columns }, Self::Spellings { columns: more })
            | (Self::Pooled { columns }, Self::Pooled { columns: more })
            | (Self::Censored { columns }, Self::Censored { columns: more })
            | (Self::UnseenClasses { columns, .. }, Self::UnseenClasses { columns: more, .. })
            | (Self::Unreadable { columns, .. }, Self::Unreadable { columns: more, .. })
            | (
                Self::UnseenCategories { columns, .. },
                Self::UnseenCategories { columns: more, .. },
            ) => {
                columns.append(more);
            }
            _ => return false,
        }
        true
    }
}

/// One note for each kind, where the first of that kind stood.
pub(super) fn merge(notes: Vec<Note>) -> Vec<Note> {
    let mut merged: Vec<Note> = Vec::new();
    for mut note in notes {
        if !merged.iter_mut().any(|earlier| earlier.absorb(&mut note)) {
            merged.push(note);
        }
    }
    merged
}
