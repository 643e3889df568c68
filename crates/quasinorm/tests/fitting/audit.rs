//! Audits of whole tables.

use quasinorm::{Audit, Auditor, Cause, Decision, Form, Unchecked, Value};

use super::*;

const ROWS: usize = 300;

fn rounded(value: f64, decimals: i32) -> f64 {
    quasinorm_judge::shifted(quasinorm_judge::shifted(value, decimals).round(), -decimals)
}

/// Heights and weights, each measured twice.
fn bodies() -> Vec<Vec<f64>> {
    let (size, build) = (bell(ROWS, 1), bell(ROWS, 2));
    let measured = |seed: u64, of: &dyn Fn(usize) -> f64| {
        bell(ROWS, seed).iter().enumerate().map(|(row, z)| rounded(of(row) + z, 1)).collect()
    };
    let height = |row: usize| 170.0 + 9.0 * size[row];
    let weight = |row: usize| 68.0 + 7.0 * size[row] + 6.0 * build[row];
    vec![measured(3, &height), measured(4, &weight), measured(5, &height), measured(6, &weight)]
}

fn frame(columns: &[Vec<f64>]) -> Frame {
    let with = |frame: Frame, own: &Vec<f64>| {
        frame.clone().with(format!("c{}", frame.width()), Values::Numbers(own.clone())).unwrap()
    };
    columns.iter().fold(Frame::new(), with)
}

/// Each flagged cell's row, column and suggestion.
fn flagged(audit: &Audit) -> Vec<(usize, usize, Option<f64>)> {
    let cells = audit.cells.iter().filter(|cell| cell.is_flagged);
    let mut cells: Vec<_> = cells.map(|cell| (cell.row, cell.column, cell.suggestion)).collect();
    cells.sort_by_key(|cell| (cell.0, cell.1));
    cells
}

#[test]
fn a_slip_and_a_swap_are_mended_and_their_neighbours_are_spared() {
    let (right, mut columns) = (bodies(), bodies());
    columns[1][10] = rounded(10.0 * right[1][10], 0);
    (columns[0][20], columns[1][20]) = (right[1][20], right[0][20]);
    let audit = Auditor::new().audit(&frame(&columns)).unwrap();
    assert_eq!(
        flagged(&audit),
        [(10, 1), (20, 0), (20, 1)].map(|(row, column)| (row, column, Some(right[column][row])))
    );
    assert!(audit.cells.iter().any(|cell| cell.cause == Some(Cause::Swap { column: 1 })));
    assert!(audit.rules.is_empty() && audit.cells.is_sorted_by(|a, b| a.score >= b.score));

    let narrow = Auditor::new().only(3).audit(&frame(&columns)).unwrap();
    assert_eq!(
        (flagged(&narrow), narrow.columns[0].unchecked),
        (vec![], Some(Unchecked::NotAsked))
    );
}

#[test]
fn totals_products_and_units_are_named_and_used() {
    let draw = |seed: u64, size: f64, decimals: i32| {
        Vec::from_iter(unit(ROWS, seed).iter().map(|own| rounded(size * (0.2 + own), decimals)))
    };
    let (price, count, fee, celsius) =
        (draw(1, 50.0, 2), draw(2, 30.0, 0), draw(3, 90.0, 2), draw(4, 30.0, 1));
    let net: Vec<f64> = (0..ROWS).map(|row| rounded(price[row] * count[row], 2)).collect();
    let total = (0..ROWS).map(|row| rounded(net[row] + fee[row], 2)).collect();
    let fahrenheit = celsius.iter().map(|own| rounded(1.8 * own + 32.0, 1)).collect();
    let mut columns = vec![price, count, net.clone(), fee, total, celsius, fahrenheit];
    // No slip makes this, and it is ordinary in its column. But it breaks two rules.
    columns[2][5] = rounded(net[5] + 37.77, 2);

    let audit = Auditor::new().audit(&frame(&columns)).unwrap();
    let rules: Vec<_> = audit
        .rules
        .iter()
        .map(|rule| (rule.column, rule.form, &rule.terms[..], rule.constant, &rule.broken_rows[..]))
        .collect();
    assert_eq!(
        rules,
        [
            (2, Form::Product, &[(0, 1.0), (1, 1.0)][..], 1.0, &[5][..]),
            (4, Form::Sum, &[(2, 1.0), (3, 1.0)], 0.0, &[5]),
            (6, Form::Sum, &[(5, 1.8)], 32.0, &[])
        ]
    );
    assert_eq!(flagged(&audit), [(5, 2, Some(net[5]))]);
}

#[test]
fn a_panel_is_left_alone_and_a_spike_in_it_is_found() {
    let unit: Vec<f64> = (0..ROWS).map(|row| (row / 20) as f64).collect();
    let year = (0..ROWS).map(|row| (1990 + row % 20) as f64).collect();
    let (levels, noise) = (bell(ROWS, 1), bell(ROWS, 2));
    let mut sales: Vec<f64> = (0..ROWS)
        .map(|row| rounded(500.0 + 100.0 * levels[row / 20] + (row % 20) as f64 + noise[row], 1))
        .collect();
    sales[67] += 60.0;
    let audit = Auditor::new().audit(&frame(&[unit, year, sales])).unwrap();
    assert_eq!((audit.cells[0].row, audit.cells[0].column), (67, 2));
    assert!(audit.cells[1..].iter().all(|cell| !cell.is_flagged));
}

#[test]
fn a_wrong_category_is_found_and_overlap_is_not_whatever_the_threads() {
    let mut columns = bodies();
    columns.push(
        (0..ROWS).map(|row| rounded(20.0 * (row % 3) as f64 + libm::sin(row as f64), 2)).collect(),
    );
    let kinds =
        (0..ROWS).map(|row| Some(["ash", "birch", "cedar"][(row + usize::from(row == 30)) % 3]));
    let sexes = bell(ROWS, 9)
        .into_iter()
        .zip(&columns[0])
        .map(|(z, height)| Some(if height + 6.0 * z > 170.0 { "M" } else { "F" }));
    let table =
        frame(&columns).with("kind", Values::Categories(Categories::from_cells(kinds))).unwrap();
    let table = table.with("sex", Values::Categories(Categories::from_cells(sexes))).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Auditor::new().audit(&table).unwrap())
    });
    assert_eq!(one.cells, three.cells);
    // Either of the two cells that disagree may be the wrong one.
    let worst = Vec::from_iter(one.cells[..2].iter().map(|cell| (cell.row, cell.column)));
    assert!(worst.contains(&(30, 4)) && worst.contains(&(30, 5)), "{:?}", one.cells);
    assert!(flagged(&one).iter().all(|cell| cell.0 == 30));
}

#[test]
fn decisions_are_honoured() {
    let mut columns = bodies();
    columns[1][10] *= 10.0;
    let auditor = Auditor::new()
        .decision(1, 10, Decision::Real)
        .decision(0, 11, Decision::Wrong)
        .decision(2, 12, Decision::Corrected(Value::Number(columns[0][12] + 0.05)));
    let mut found = flagged(&auditor.audit(&frame(&columns)).unwrap());
    // If that weight is real, the rest of its row is odd.
    found.retain(|cell| cell.0 != 10 || cell.1 == 1);
    assert_eq!(found, [(11, 0, None), (12, 2, Some(columns[0][12] + 0.05))]);
}

#[test]
fn awkward_tables_are_audited_or_refused_and_never_panic() {
    let cycle = |values: &[f64]| values.iter().copied().cycle().take(12).collect::<Vec<f64>>();
    let columns = [
        cycle(&[1.0]),
        cycle(&[f64::NAN]),
        cycle(&[f64::MAX, f64::MIN, 0.0, 1e-300, 3.0]),
        cycle(&[0.0, 1.0]),
        bell(12, 1),
    ];
    let audit = Auditor::new().audit(&frame(&columns)).unwrap();
    assert_eq!(
        [0, 1].map(|column| audit.columns[column].unchecked),
        [Some(Unchecked::Constant), Some(Unchecked::TooFewCells)]
    );
    assert!(audit.cells.iter().all(|cell| cell.score.is_finite() && cell.wrong_probability <= 1.0));

    let mut alone = bell(50, 2);
    alone[3] = 1e4;
    assert_eq!(Auditor::new().audit(&frame(&[alone])).unwrap().cells[0].row, 3);
    assert!(matches!(
        Auditor::new().audit(&frame(&[vec![1.0, 2.0]])),
        Err(Error::TooFewRows { .. })
    ));
    assert!(
        Auditor::new()
            .audit(&frame(&vec![bell(5, 1); 1001]))
            .unwrap_err()
            .to_string()
            .contains("1000")
    );
}

#[test]
fn a_fit_also_blames_an_input_with_a_doubled_digit() {
    let (columns, mut inputs) = (bodies(), bodies());
    inputs[0][4] = format!("1{}", columns[0][4]).parse().unwrap();
    let (inputs, labels) =
        (frame(&inputs[..1]), Frame::new().with("y", Values::Numbers(columns[2].clone())).unwrap());
    let fit = Regressor::new().hidden(&[]).unwrap().diagnose_frame(&inputs, &labels).unwrap();
    let review = fit.review(&inputs, &labels, &[4], 0.9).unwrap()[0];
    assert_eq!(
        (review.cause, review.suggestion),
        (Some(Cause::Input { column: 0, value: columns[0][4] }), None)
    );
}
