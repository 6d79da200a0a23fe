//! A table of aligned columns.

use std::fmt;

use anstyle::Style;

use crate::style::{ADDED, ERROR, STRONG};

pub(super) struct Table {
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(header: &[&str]) -> Table {
        let mut table = Table { rows: Vec::new() };
        table.row(header);
        table
    }

    /// A cell may come from a cluster, so it can neither break its row nor steer the terminal.
    pub fn row(&mut self, cells: &[&str]) {
        self.rows.push(
            cells
                .iter()
                .map(|cell| cell.replace(char::is_control, " "))
                .collect(),
        );
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |column: usize| {
            self.rows
                .iter()
                .map(|row| row[column].chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.rows[0].len()).map(width).collect();
        for (index, row) in self.rows.iter().enumerate() {
            let last = row.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
            for (column, cell) in row[..=last].iter().enumerate() {
                let style = match cell.as_str() {
                    _ if index == 0 => STRONG,
                    "ok" => ADDED,
                    "FAILED" => ERROR,
                    _ => Style::new(),
                };
                let padding = if column == last {
                    0
                } else {
                    widths[column] + 2 - cell.chars().count()
                };
                write!(f, "{style}{cell}{style:#}{}", " ".repeat(padding))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
