//! Writes one macro for each kind of the model, so that the list of kinds exists once.

use std::path::Path;
use std::{env, fs, io};

use argosmith_model::{KindInfo, doc_text, kinds};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let macros: String = kinds()
        .into_iter()
        .enumerate()
        .map(|(index, kind)| definition(index, kind))
        .collect();
    fs::write(
        Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("kinds.rs"),
        macros,
    )
}

fn definition(index: usize, kind: &KindInfo) -> String {
    let mut docs = doc_text(kind.docs) + "\n";
    for field in kind.fields {
        let required = if field.required { " (required)" } else { "" };
        docs += &format!(
            "\n- `{}`{required}: {}",
            field.name,
            doc_text(field.docs).replace('\n', "\n  ")
        );
    }
    let name = kind.name;
    format!(
        "#[doc = {docs:?}]\n#[proc_macro]\npub fn {name}(input: TokenStream) -> TokenStream {{
            expand::call(argosmith_model::kinds()[{index}], input.into()).into()\n}}\n"
    )
}
