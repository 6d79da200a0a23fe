//! Checks literal values with the model's own validators, so that a fault shows while typing.

use argosmith_model::{Checked, CountRange, Shape, kinds};
use syn::{Expr, ExprLit, Lit, RangeLimits, UnOp};

use crate::parse::bare;

/// Anything that is not a literal passes; the build stage sees its value.
pub fn check(shape: &Shape, expr: &Expr) -> Checked {
    match (shape, bare(expr)) {
        (
            _,
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }),
        ) => shape.check_text(&text.value()),
        (Shape::Range, Expr::Range(range)) => {
            let min = range.start.as_deref().map_or(Some(0), integer);
            let max = range
                .end
                .as_deref()
                .map_or(Some(None), |end| integer(end).map(Some));
            let half_open = matches!(range.limits, RangeLimits::HalfOpen(_));
            min.zip(max).map_or(Ok(()), |(min, max)| {
                CountRange::new(min, max, half_open).check()
            })
        }
        (_, expr) => integer(expr).map_or(Ok(()), |number| shape.check_int(number)),
    }
}

/// Why a literal cannot be what its field takes. rustc would say so too, in the terms of our traits.
pub fn mistyped(shape: &Shape, expr: &Expr) -> Option<String> {
    let takes = |fits: &dyn Fn(&Shape) -> bool| forms(shape).any(fits);
    let (given, fits) = match bare(expr) {
        Expr::Lit(ExprLit { lit, .. }) => match lit {
            Lit::Str(_) => ("text".into(), takes(&|it| matches!(it, Shape::Text(_)))),
            Lit::Bool(_) => ("a boolean".into(), takes(&|it| matches!(it, Shape::Bool))),
            Lit::Int(_) => ("a number".into(), takes(&|it| matches!(it, Shape::Int(..)))),
            Lit::Float(_) => ("a fraction".into(), false),
            Lit::Char(_) => ("single quotes".into(), false),
            _ => return None,
        },
        Expr::Array(_) => (
            "a list".into(),
            takes(&|it| matches!(it, Shape::List(_) | Shape::Map(..))),
        ),
        Expr::Macro(call) => {
            let name = call.mac.path.get_ident()?.to_string();
            let fits = takes(&|it| match it {
                Shape::Block(kind) | Shape::Reference(kind) => kind.name == name,
                Shape::Values => name == "values",
                _ => false,
            });
            let is_ours = || name == "values" || kinds().iter().any(|kind| kind.name == name);
            (format!("`{name}!`"), fits || !is_ours())
        }
        _ => return None,
    };
    if fits {
        return None;
    }
    let wanted: Vec<_> = forms(shape).map(how_to_write).collect();
    Some(format!(
        "this field does not take {given}\nhelp: write {}",
        wanted.join(", or ")
    ))
}

fn how_to_write(shape: &Shape) -> String {
    match shape {
        Shape::Bool => "`true` or `false`".into(),
        Shape::Int(..) => "a whole number, without quotes".into(),
        Shape::Text(_) => "text in double quotes".into(),
        Shape::Range => "a range, like `0..=10`".into(),
        Shape::Choice(choice) => choice
            .variants
            .iter()
            .map(|variant| format!("`{}`", variant.path))
            .collect::<Vec<_>>()
            .join(", "),
        Shape::List(_) => "a list, in brackets: `[…]`".into(),
        Shape::Map(..) => "a list of pairs: `[(key, value)]`".into(),
        Shape::Block(kind) => format!("`{}!(…)`", kind.name),
        Shape::Reference(kind) => format!(
            "a call of the `#[declare]` function that returns the {}",
            kind.type_name
        ),
        Shape::Values => "`values!({ … })`".into(),
        Shape::Either(forms) => forms
            .iter()
            .map(how_to_write)
            .collect::<Vec<_>>()
            .join(", or "),
    }
}

/// The forms that a shape allows.
pub fn forms(shape: &Shape) -> impl Iterator<Item = &Shape> {
    match shape {
        Shape::Either(forms) => forms.iter(),
        only => std::slice::from_ref(only).iter(),
    }
}

pub fn integer(expr: &Expr) -> Option<i64> {
    match bare(expr) {
        Expr::Lit(ExprLit {
            lit: Lit::Int(number),
            ..
        }) => number.base10_parse().ok(),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            integer(&unary.expr)?.checked_neg()
        }
        _ => None,
    }
}
