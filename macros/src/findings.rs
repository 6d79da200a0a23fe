//! Raises the build stage's findings as compiler errors and warnings, each under its own token.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use argosmith_model::{Checked, diagnostic_text};
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use crate::site::{Site, in_build_stage, package};

/// A token, a rule, whether it is an error, and the text.
type Finding = (String, String, bool, String);

struct Findings {
    errors: Vec<String>,
    /// A raised token keeps an empty entry: a user's `macro_rules` expands one token many times.
    by_token: Mutex<HashMap<String, Vec<Finding>>>,
}

/// Read once per compilation. `None` if there was no build stage.
static FINDINGS: LazyLock<Option<Findings>> = LazyLock::new(|| {
    let all: Vec<Finding> =
        serde_json::from_slice(&fs::read(env::var_os("ARGOSMITH_FINDINGS")?).ok()?).ok()?;
    let errors = all
        .iter()
        .filter(|finding| finding.2)
        .map(|finding| finding.3.clone())
        .collect();
    let mut by_token: HashMap<_, Vec<_>> = HashMap::new();
    for finding in all {
        by_token.entry(finding.0.clone()).or_default().push(finding);
    }
    Some(Findings {
        errors,
        by_token: Mutex::new(by_token),
    })
});

/// rust-analyzer keeps this library loaded across edits, so it would show old findings for ever.
/// It gets the current ones from `cargo check`, on save.
static IN_EDITOR: LazyLock<bool> = LazyLock::new(|| {
    env::current_exe().is_ok_and(|path| {
        path.file_name()
            .is_some_and(|name| name.to_string_lossy().contains("rust-analyzer"))
    })
});

/// The findings for `token` that nobody has raised yet; `None` if it never had any.
fn take(token: &str) -> Option<Vec<Finding>> {
    if *IN_EDITOR {
        return None;
    }
    FINDINGS
        .as_ref()?
        .by_token
        .lock()
        .ok()?
        .get_mut(token)
        .map(std::mem::take)
}

/// The errors and warnings of one macro call.
pub struct Raised {
    quiet: bool,
    statements: TokenStream,
}

impl Default for Raised {
    /// The build stage must compile in spite of bad values, to report them with all the rest. So
    /// must a package that runs the rules itself, as our tests do.
    fn default() -> Self {
        let runs_rules = env::var("ARGOSMITH_RUNS_RULES").is_ok_and(|name| name == package());
        Raised {
            quiet: runs_rules || in_build_stage(),
            statements: TokenStream::new(),
        }
    }
}

impl Raised {
    /// A call that cannot be understood, which is an error in either stage.
    pub fn syntax(&mut self, error: &syn::Error) {
        self.statements.extend(error.to_compile_error());
    }

    /// A fault that only the source text shows.
    pub fn error(&mut self, text: &str, site: &Site) {
        self.statements.extend(error(text, site));
    }

    /// Raises what the build stage found at `site`; if it found no error there, what `literal` finds.
    pub fn at(&mut self, site: &Site, literal: impl FnOnce() -> Checked) {
        if self.quiet || site.token.is_empty() && !*IN_EDITOR {
            return;
        }
        let staged = take(&site.token);
        let covered = staged
            .as_ref()
            .is_some_and(|staged| staged.is_empty() || staged.iter().any(|finding| finding.2));
        self.statements
            .extend(staged.iter().flatten().map(|finding| raise(finding, site)));
        if !covered && let Err(invalid) = literal() {
            self.statements.extend(error(
                &diagnostic_text("invalid-value", &invalid.message, &invalid.help),
                site,
            ));
        }
    }

    pub fn statements(self) -> TokenStream {
        self.statements
    }

    /// `expression`, after whatever was raised.
    pub fn before(self, expression: TokenStream) -> TokenStream {
        let statements = self.statements;
        if statements.is_empty() {
            expression
        } else {
            quote!({ #statements #expression })
        }
    }
}

fn error(text: &str, site: &Site) -> TokenStream {
    let (path, body) = (
        quote_spanned!(site.first=> ::core::compile_error!),
        quote_spanned!(site.last=> { #text }),
    );
    quote!(#path #body)
}

fn raise((_, _, is_error, text): &Finding, site: &Site) -> TokenStream {
    if *is_error {
        return error(text, site);
    }
    // Stable macros cannot warn, but the use of a deprecated item can. No other lint starts its
    // first line with text of our choosing, and a macro's name is the shortest that goes before it.
    let name = Ident::new("warning", site.first);
    quote_spanned!(site.first=> const _: () = { #[deprecated(note = #text)] macro_rules! #name { () => {}; } #name! {} };)
}

/// The expansion of `fleet!()`: the findings that belong to no token, and a net under the rest.
pub fn remaining() -> TokenStream {
    let site = Site::call();
    if *IN_EDITOR {
        return TokenStream::new();
    }
    let Some(findings) = &*FINDINGS else {
        let text = "the fleet was not checked\nhelp: put `argosmith::build!();` in build.rs, beside Cargo.toml, and `argosmith` under [build-dependencies]";
        return error(text, &site);
    };
    let homeless = take("").unwrap_or_default();
    let homeless = homeless.iter().map(|finding| raise(finding, &site));
    // This lint runs only if nothing else failed: when a finding's token has moved or is not compiled.
    let net = findings.errors.iter().map(|text| {
        quote_spanned!(site.first=> { #[must_use = #text] fn broken_fleet() -> bool { false } broken_fleet(); })
    });
    quote! {
        #(#homeless)*
        #[forbid(unused_must_use)]
        const _: fn() = || { #(#net)* };
    }
}
