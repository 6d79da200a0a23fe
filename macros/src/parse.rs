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
    /// Whether it is a bare name with no comma after it, as on a new line above others.
    pub is_half_typed: bool,
}

impl Parse for Call {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut call = Call::default();
        while !input.is_empty() {
            let mut is_half_typed = false;
            if input.peek(Token![..]) {
                let dots: Token![..] = input.parse()?;
                if call.base.replace(input.parse()?).is_some() {
                    return Err(Error::new_spanned(
                        dots,
                        "a call has one `..base`\nhelp: let one prototype start from the other",
                    ));
                }
            } else {
                let field: Field = input.parse()?;
                is_half_typed = field.value.is_none() && starts_entry(input);
                call.fields.push(Field {
                    is_half_typed,
                    ..field
                });
            }
            if !is_half_typed && !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none()
            {
                return Err(input.error("expected `,` before this"));
            }
        }
        Ok(call)
    }
}

/// Whether `..base` or another field comes next.
fn starts_entry(input: ParseStream<'_>) -> bool {
    input.peek(Token![..]) || input.peek(Ident::peek_any)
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
        Ok(Field {
            name,
            value,
            is_half_typed: false,
        })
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
