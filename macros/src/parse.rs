//! The syntax that all kinds share: `field = value, …, ..base`.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Ident, Lifetime, Result, Token, braced};

/// The arguments of one macro call.
#[derive(Default)]
pub struct Call {
    pub fields: Vec<Field>,
    pub base: Option<Expr>,
}

pub struct Field {
    pub name: Ident,
    /// Absent while the name is being typed, or when a variable of that name is meant.
    pub value: Option<Expr>,
}

impl Parse for Call {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut call = Call::default();
        while !input.is_empty() {
            if input.peek(Token![..]) {
                let dots: Token![..] = input.parse()?;
                if call.base.replace(input.parse()?).is_some() {
                    return Err(Error::new_spanned(
                        dots,
                        "a call has one `..base`\nhelp: let one prototype start from the other",
                    ));
                }
            } else {
                call.fields.push(input.parse()?);
            }
            if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                return Err(input.error("expected `,` before this"));
            }
        }
        Ok(call)
    }
}

impl Parse for Field {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let name = Ident::parse_any(input)
            .map_err(|error| Error::new(error.span(), "expected `field = value` or `..base`"))?;
        if input.peek(Token![:]) {
            return Err(input.error(format!(
                "a field takes `=`, not `:`\nhelp: write `{name} = …`"
            )));
        }
        if input.peek(Token![-]) {
            return Err(input.error("a field's name has no `-`\nhelp: write `_` in its place"));
        }
        let value = match input.parse::<Option<Token![=]>>()? {
            Some(_) => Some(value(input)?),
            None => None,
        };
        Ok(Field { name, value })
    }
}

fn value(input: ParseStream<'_>) -> Result<Expr> {
    // No Rust block starts like this, and every map of YAML and JSON does.
    let starts_map = |input: ParseStream<'_>| {
        let content;
        braced!(content in input);
        Ok(!content.peek(Lifetime) && content.peek2(Token![:]) && !content.peek2(Token![::]))
    };
    if starts_map(&input.fork()).unwrap_or(false) {
        return Err(input.error(
            "braces alone do not make a map\nhelp: write a list of pairs, `[(\"key\", \"value\")]`; for Helm values and patches, `values!({ \"key\": \"value\" })`",
        ));
    }
    input.parse()
}

/// Looks through parentheses, and the invisible group around a `macro_rules` argument.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare(&group.expr),
        Expr::Paren(paren) => bare(&paren.expr),
        _ => expr,
    }
}
