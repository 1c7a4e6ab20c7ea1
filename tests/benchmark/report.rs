//! Tables, in Markdown, and the list of targets.

pub fn print_table(title: &str, rows: &[Vec<String>]) {
    let columns = rows[0].len();
    let cell = |row: &[String], column: usize| row.get(column).cloned().unwrap_or_default();
    let widths: Vec<usize> = (0..columns)
        .map(|at| rows.iter().map(|row| cell(row, at).chars().count()).fold(3, usize::max))
        .collect();
    let print_row = |row: &[String]| {
        let padded = |(at, &width): (usize, &usize)| match at {
            0 => format!("{:<width$}", cell(row, at)),
            _ => format!("{:>width$}", cell(row, at)),
        };
        println!("| {} |", widths.iter().enumerate().map(padded).collect::<Vec<_>>().join(" | "));
    };
    println!("\n## {title}\n");
    print_row(&rows[0]);
    print_row(
        &widths
            .iter()
            .enumerate()
            .map(|(at, width)| "-".repeat(width - 1) + if at == 0 { "-" } else { ":" })
            .collect::<Vec<_>>(),
    );
    for row in &rows[1..] {
        print_row(row);
    }
}

/// A number with about three significant digits.
pub fn figure(value: f64) -> String {
    let decimals = (2 - value.log10().floor() as i32).clamp(0, 3);
    format!("{value:.*}", decimals as usize)
}

/// `None` if there are no values.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<f64> = values.into_iter().map(f64::ln).collect();
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

pub fn worst(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    values.into_iter().reduce(f64::max)
}

#[derive(Default)]
pub struct Targets {
    rows: Vec<Vec<String>>,
}

impl Targets {
    /// Records a figure that should be at most `limit`, unless it could not be measured.
    pub fn at_most(&mut self, what: &str, measured: impl Into<Option<f64>>, limit: f64) {
        if let Some(measured) = measured.into() {
            let verdict = if measured <= limit { "met" } else { "missed" };
            self.rows.push(vec![
                what.to_owned(),
                figure(measured),
                limit.to_string(),
                verdict.to_owned(),
            ]);
        }
    }

    pub fn print(self) {
        let heading = ["Figure", "Measured", "At most", ""].map(String::from).to_vec();
        print_table("Targets", &[vec![heading], self.rows].concat());
    }
}
