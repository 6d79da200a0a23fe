//! The one expander behind every kind's macro: `field = value` becomes a call of that setter.

use argosmith_model::{KindInfo, Shape, nearest};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Error, Expr};

use crate::findings::Raised;
use crate::formatting;
use crate::literal::{self, forms};
use crate::parse::{Call, Field, bare};
use crate::site::Site;

pub fn call(kind: &KindInfo, input: TokenStream) -> TokenStream {
    let mut raised = Raised::default();
    // A call that does not parse still has its type, so that one mistake is one error.
    let call: Call = syn::parse2(input.clone()).unwrap_or_else(|error| {
        raised.syntax(&error);
        Call::default()
    });
    formatting::check(&input, || true, &mut raised);
    let site = Site::call();
    raised.at(&site, || Ok(()));
    let (type_name, origin) = (Ident::new(kind.type_name, Span::call_site()), site.origin());
    let mut chain = quote!(::argosmith::prelude::#type_name::__new(#origin));
    for (index, field) in call.fields.iter().enumerate() {
        if call.fields[..index]
            .iter()
            .any(|earlier| earlier.name == field.name)
        {
            let message = format!(
                "`{}` is given twice\nhelp: remove one of the two",
                field.name
            );
            raised.syntax(&Error::new(field.name.span(), message));
        }
        chain.extend(setter(kind, field, &mut raised));
    }
    if let Some(base) = &call.base {
        chain.extend(quote!(.__base(#base)));
    }
    raised.before(chain)
}

fn setter(kind: &KindInfo, field: &Field, raised: &mut Raised) -> TokenStream {
    let Field { name, value, .. } = field;
    let word = name.unraw().to_string();
    let Some(info) = kind.field(&word) else {
        if value.is_none() {
            // rust-analyzer completes a half-typed field as a method.
            return quote!(.#name());
        }
        raised.syntax(&Error::new(name.span(), unknown_field(kind, &word)));
        return TokenStream::new();
    };
    if field.is_half_typed {
        let message = format!("`{word}` has no value\nhelp: write `{word} = …,`");
        // rust-analyzer needs all that goes before the name to be the same however the name ends.
        let error = Error::new(name.span(), message).to_compile_error();
        return quote!(.#name({ #error ::argosmith::prelude::unset }, ""));
    }
    let variable = Expr::Verbatim(name.to_token_stream());
    let argument = argument(
        Some(&(info.shape)()),
        value.as_ref().unwrap_or(&variable),
        raised,
    );
    quote!(.#name(#argument))
}

/// What people who know ARC's chart try first, and the pool's field for it.
const POOL_FIELDS_IN_ARC: [(&str, &str); 9] = [
    ("containerMode", "docker"),
    ("githubConfigSecret", "credentials"),
    ("githubConfigUrl", "github"),
    ("imagePullSecrets", "pull_secrets"),
    ("maxRunners", "runners"),
    ("minRunners", "runners"),
    ("resources", "cpu"),
    ("runnerScaleSetName", "name"),
    ("template", "patch"),
];

fn same_words(camel_case: &str, any_case: &str) -> bool {
    camel_case.eq_ignore_ascii_case(&any_case.replace('_', ""))
}

fn unknown_field(kind: &KindInfo, word: &str) -> String {
    let names = kind.fields.iter().map(|field| field.name);
    let upstream = POOL_FIELDS_IN_ARC
        .iter()
        .find(|(theirs, _)| kind.name == "runner_pool" && same_words(theirs, word));
    let meant = upstream.map(|(_, ours)| *ours);
    let help = match meant.or_else(|| nearest(word, names.clone())) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("its fields are {}", names.collect::<Vec<_>>().join(", ")),
    };
    format!("`{}!` has no field `{word}`\nhelp: {help}", kind.name)
}

/// `value, origin`. Arrays and pairs convert element by element, each with its own origin.
fn argument(shape: Option<&Shape>, expr: &Expr, raised: &mut Raised) -> TokenStream {
    let site = Site::of(expr);
    if let Some(message) = shape.and_then(|shape| literal::mistyped(shape, expr)) {
        raised.syntax(&Error::new_spanned(expr, message));
        return quote!(::argosmith::prelude::unset, "");
    }
    raised.at(&site, || {
        shape.map_or(Ok(()), |shape| literal::check(shape, expr))
    });
    let origin = site.origin();
    let Expr::Array(array) = bare(expr) else {
        return quote!(#expr, #origin);
    };
    let item_shape = shape.and_then(|shape| {
        forms(shape).find(|form| matches!(form, Shape::List(_) | Shape::Map(..)))
    });
    if item_shape.is_none() {
        return quote!(#expr, #origin);
    }
    let mut items = quote_spanned!(site.first=> ::argosmith::__private::Items::empty());
    for item in &array.elems {
        let item = match (item_shape, bare(item)) {
            (Some(Shape::Map(key, value)), Expr::Tuple(pair)) if pair.elems.len() == 2 => {
                let key = argument(Some(key), &pair.elems[0], raised);
                let value = argument(Some(value), &pair.elems[1], raised);
                let pair = quote_spanned!(pair.paren_token.span.join()=> ::argosmith::__private::Pair(#key, #value));
                quote!(#pair, "")
            }
            (Some(Shape::Map(..)), Expr::Lit(_)) => {
                let message = "this field takes pairs\nhelp: write `(key, value)`";
                raised.syntax(&Error::new_spanned(item, message));
                continue;
            }
            (Some(Shape::List(shape)), _) => argument(Some(shape), item, raised),
            _ => argument(None, item, raised),
        };
        items.extend(quote_spanned!(site.first=> .item(#item)));
    }
    quote!(#items, #origin)
}
