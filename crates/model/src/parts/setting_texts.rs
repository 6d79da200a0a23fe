//! The kinds of string that only settings use.

use crate::{Checked, File, invalid};

text! {
    /// An API group, such as `"cert-manager.io"`, or `""` for the core group. `*` matches any text.
    ApiGroup => api_group;
    /// A kind, such as `"Certificate"`. `*` matches any text.
    KindName => kind_name;
    /// A Lua script: the path of a file, relative to the config crate's folder, or the script itself.
    Lua => |text| if Lua::is_path(text) { File::CHECK(text) } else { Ok(()) };
    /// A field of an object, such as `"status.phase"`.
    FieldPath => field_path;
    /// A condition's type, and its status if that is not `True`: `"Ready"`, `"Ready=False"`.
    Condition => condition;
    /// A key of a ConfigMap: letters, digits, `-`, `_` and `.`.
    ConfigKey => config_key;
    /// The name of a local account: letters, digits, `-` and `_`.
    AccountName => account_name;
    /// One line of text.
    Line => line;
    /// An action, a resource and an object, each of which may hold `*`: `"sync applications web/*"`.
    Permission => |text| words(text, Permission::parts(text), "an action, a resource and an object", "sync applications web/*");
    /// A subject, an action, a resource and an object: `"acme:web sync applications web/shop"`.
    Request => |text| words(text, Request::parts(text), "a subject, an action, a resource and an object", "acme:web sync applications web/shop");
}

impl Lua {
    /// Whether `text` names a file. No script is a single word, or one line that ends in `.lua`.
    pub fn is_path(text: &str) -> bool {
        !text.contains(char::is_whitespace) || text.ends_with(".lua") && !text.contains('\n')
    }
}

impl Condition {
    /// The type and the status.
    pub fn parts(text: &str) -> (&str, &str) {
        text.split_once('=').unwrap_or((text, "True"))
    }
}

impl Permission {
    /// The action, the resource and the object.
    pub fn parts(text: &str) -> Option<[&str; 3]> {
        text.split_whitespace().collect::<Vec<_>>().try_into().ok()
    }
}

impl Request {
    /// The subject, which may hold spaces, then the action, the resource and the object.
    pub fn parts(text: &str) -> Option<[&str; 4]> {
        let (rest, object) = text.trim().rsplit_once(' ')?;
        let (rest, resource) = rest.trim_end().rsplit_once(' ')?;
        let (subject, action) = rest.trim_end().rsplit_once(' ')?;
        Some([subject.trim_end(), action, resource, object])
    }
}

fn words<T>(text: &str, parts: Option<T>, wanted: &str, example: &str) -> Checked {
    if parts.is_some() && !text.split(' ').any(|word| word.ends_with(',')) {
        return Ok(());
    }
    invalid(
        format!("{text:?} is not {wanted}"),
        format!("separate them with spaces, like {example:?}"),
    )
}

fn api_group(text: &str) -> Checked {
    let help = match text.split_once('/') {
        Some((group, _)) => format!("leave out the version: {group:?}"),
        None if matches!(text, "v1" | "core") => r#"the core group is """#.to_owned(),
        None if text
            .chars()
            .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.' | '*')) =>
        {
            return Ok(());
        }
        None => {
            r#"write what comes before the `/` of `apiVersion`, like "cert-manager.io""#.to_owned()
        }
    };
    invalid(
        format!("{text:?} is not an API group, so it would match no object"),
        help,
    )
}

fn kind_name(text: &str) -> Checked {
    let starts_well = text.starts_with(|c: char| c.is_ascii_uppercase() || c == '*');
    if starts_well
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '*')
    {
        return Ok(());
    }
    invalid(
        format!("{text:?} is not a kind, so it would match no object"),
        r#"write the object's `kind` alone, with its capitals, like "Certificate""#,
    )
}

fn field_path(text: &str) -> Checked {
    let is_name = |name: &str| {
        !name.is_empty()
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    if text.split('.').all(is_name) {
        return Ok(());
    }
    invalid(
        format!("{text:?} is not the path of a field, so the check would never find it"),
        r#"join names with dots, like "status.phase"; to look into a list, write the check in Lua"#,
    )
}

fn condition(text: &str) -> Checked {
    let (name, status) = Condition::parts(text);
    if !name.is_empty()
        && !name.contains(char::is_whitespace)
        && ["True", "False", "Unknown"].contains(&status)
    {
        return Ok(());
    }
    invalid(
        format!("{text:?} is not a condition, so it would never hold"),
        r#"write a type, like "Ready", and after it `=False` or `=Unknown` if you do not mean `True`"#,
    )
}

fn config_key(text: &str) -> Checked {
    if (1..=253).contains(&text.len())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    {
        return Ok(());
    }
    let help = if text.contains('*') {
        "write a wildcard in `health_check!` or `ignored_fields!`, which put it where Argo CD takes one"
    } else {
        "use at most 253 letters, digits, `-`, `_` and `.`; a group and a kind are joined by `_`"
    };
    invalid(
        format!("{text:?} cannot be a key, so Kubernetes would refuse the whole ConfigMap"),
        help,
    )
}

fn account_name(text: &str) -> Checked {
    if !text.is_empty()
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    {
        return Ok(());
    }
    invalid(
        format!("Argo CD would not create an account named {text:?}"),
        "use letters, digits, `-` and `_`",
    )
}

fn line(text: &str) -> Checked {
    if !text.trim().is_empty() && !text.contains(char::is_control) {
        return Ok(());
    }
    invalid(
        format!("{text:?} is not one line of text"),
        "write at least one character, and no line break or tab",
    )
}
