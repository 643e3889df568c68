//! The one style of the tables.

use comfy_table::Table;
use comfy_table::presets::ASCII_MARKDOWN;

pub(crate) fn markdown(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    format!("{}\n", Table::new().load_style(ASCII_MARKDOWN).set_header(header).add_rows(rows))
}

/// Three significant digits, or all those before the point.
pub(crate) fn rounded(value: f64) -> String {
    let magnitude = libm::log10(value.abs()).floor();
    match magnitude {
        -5.0..7.0 => format!("{value:.0$}", (2.0 - magnitude).max(0.0) as usize),
        _ if value == 0.0 => "0".into(),
        _ => format!("{value:.2e}"),
    }
}
