//! Kubernetes quantities, after `ParseQuantity` in k8s.io/apimachinery/pkg/api/resource.

use crate::{Checked, invalid};

text! {
    /// A Kubernetes quantity, such as `"2"` or `"500m"`.
    Quantity => quantity;
    /// A Kubernetes quantity of bytes, such as `"512Mi"` or `"8Gi"`.
    Bytes => bytes;
}

impl Quantity {
    /// The amount that `text` stands for. Unlike Go, this wants at least one digit.
    pub fn parse(text: &str) -> Option<f64> {
        let (number, suffix) = split(text);
        let unit = match suffix {
            "" => 1.0,
            "n" => 1e-9,
            "u" => 1e-6,
            "m" => 1e-3,
            "k" => 1e3,
            "M" => 1e6,
            "G" => 1e9,
            "T" => 1e12,
            "P" => 1e15,
            "E" => 1e18,
            _ => match ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"]
                .iter()
                .zip(1..)
                .find(|(name, _)| **name == suffix)
            {
                Some((_, power)) => 1024_f64.powi(power),
                None => 10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
            },
        };
        Some(number.parse::<f64>().ok()? * unit).filter(|amount| amount.is_finite())
    }
}

fn split(text: &str) -> (&str, &str) {
    let sign = usize::from(text.starts_with(['+', '-']));
    let digits = text[sign..]
        .bytes()
        .take_while(|byte| byte.is_ascii_digit() || *byte == b'.')
        .count();
    text.split_at(sign + digits)
}

fn quantity(text: &str) -> Checked {
    match Quantity::parse(text) {
        Some(amount) if amount >= 0.0 => Ok(()),
        Some(_) => invalid(
            format!("{text:?} is negative, so Kubernetes would refuse the pod"),
            "remove the minus sign",
        ),
        None => invalid(
            format!("{text:?} is not a Kubernetes quantity, so the API server would refuse it and the sync would fail"),
            match binary_spelling(text) {
                Some(meant) => format!("write \"{meant}\""),
                None => r#"write a number and a suffix with no space: "2" or "500m" for CPU, "512Mi" or "8Gi" for bytes"#.into(),
            },
        ),
    }
}

/// `8Gi` for `8GB`, `8 gib` and the like.
fn binary_spelling(text: &str) -> Option<String> {
    let (number, suffix) = split(text.trim());
    let suffix = suffix.trim().to_ascii_uppercase();
    let unit = suffix.trim_end_matches('B').trim_end_matches('I');
    let known = ["K", "M", "G", "T"].contains(&unit) && suffix != "M";
    (known && number.parse::<f64>().is_ok()).then(|| format!("{number}{unit}i"))
}

fn bytes(text: &str) -> Checked {
    quantity(text)?;
    match split(text) {
        (number, "m" | "u" | "n") => invalid(
            format!("{text:?} is in fractions of a byte, so no container could start in it"),
            format!("write \"{number}Mi\" for mebibytes"),
        ),
        (number, "") if Quantity::parse(number).is_some_and(|n| n > 0.0 && n < 1e6) => invalid(
            format!("{text:?} has no unit, so it means {number} bytes"),
            format!("write \"{number}Mi\" or \"{number}Gi\""),
        ),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_as_kubernetes_does() {
        let cases = [
            ("0", 0.0),
            ("2", 2.0),
            ("+1", 1.0),
            ("-1", -1.0),
            ("500m", 0.5),
            (".5", 0.5),
            ("1.", 1.0),
            ("1k", 1e3),
            ("1Ki", 1024.0),
            ("1.5Gi", 1.5 * 1024.0 * 1024.0 * 1024.0),
            ("1e3", 1e3),
            ("1E3", 1e3),
            ("1E", 1e18),
            ("5e-1", 0.5),
        ];
        for (text, amount) in cases {
            assert_eq!(Quantity::parse(text), Some(amount), "{text}");
        }
        for bad in [
            "", "1.1.M", "1+1.0M", "0.1mi", "0.1am", "aoeu", ".5i", "1i", "-3.01i", "-3.01e-",
            " 1", "1 ", "1K", "1ki", "é",
        ] {
            assert_eq!(Quantity::parse(bad), None, "{bad:?}");
        }
    }

    #[test]
    fn offers_the_spelling_that_was_meant() {
        assert_eq!(Bytes::CHECK("8GB").unwrap_err().help, "write \"8Gi\"");
        assert!(Bytes::CHECK("512m").unwrap_err().help.contains("\"512Mi\""));
        assert!(Bytes::CHECK("8").unwrap_err().help.contains("\"8Gi\""));
        assert_eq!(["0", "134217728"].map(Bytes::CHECK), [Ok(()), Ok(())]);
    }
}
