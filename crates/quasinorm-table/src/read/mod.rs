//! Tables as people save them. Bytes become records (`delimited`, `sheet`, `arrow`), records become named
//! columns of cells (`layout`, `table`, `columns`), and cells become frames (`training`, `batches`).

#[cfg(feature = "xlsx")]
mod archive;
#[cfg(feature = "arrow")]
mod arrow;
mod batches;
mod body;
pub(crate) mod cell;
mod columns;
mod conventions;
pub(crate) mod dates;
mod decided;
#[cfg(feature = "csv")]
mod delimited;
mod edits;
pub(crate) mod form;
mod format;
#[cfg(all(test, feature = "csv", feature = "xlsx"))]
mod fuzz;
#[cfg(feature = "gzip")]
mod gzip;
mod in_memory;
mod input;
mod known;
mod layout;
mod limits;
mod names;
mod note;
mod old_review;
mod options;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
#[cfg(feature = "csv")]
mod quotes;
mod record;
mod roles;
mod sentences;
#[cfg(feature = "csv")]
mod separator;
#[cfg(feature = "xlsx")]
mod sheet;
pub(crate) mod stored;
mod strays;
mod table;
mod tally;
#[cfg(all(test, feature = "csv"))]
mod tests;
mod totals;
mod training;
mod units;
mod whole;
mod words;

use crate::Decimal;
pub use batches::{Batch, Batches, Unreadable};
pub use cell::is_number;
pub use decided::Decided;
pub use edits::Edit;
pub use note::{Note, Reason};
pub use options::{Options, TextEncoding};
pub use roles::Roles;
pub use table::Table;
pub use training::Training;
pub use whole::Whole;
