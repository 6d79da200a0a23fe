//! Which values may be printed for more people than can read the repository.
//!
//! A secret can be under any name and of any form, so nothing is shown unless it is known to be
//! harmless. A form alone proves little: `admin:hunter2` is a valid image. The key must agree.

use argosmith_model::credential::{self, Address};
use argosmith_model::{Data, Duration, Image, Quantity, Value};

/// Last words of keys that hold an amount.
const AMOUNTS: &str = "bytes count cpu days gpu hours limit max memory millis min minutes ms \
    percent percentage port ports priority replicas runners seconds size storage timeout ttl \
    user group uid gid wave weight";
/// Choices of Kubernetes and of logging.
const CHOICES: &str = "true false Always IfNotPresent Never OnFailure ClusterIP NodePort \
    LoadBalancer Recreate RollingUpdate ReadWriteOnce ReadWriteMany TCP UDP debug info warn error";
const LONGEST_NUMBER: usize = 5;

/// The settings that hold a name, a choice or an address by their type, as paths without positions.
/// One also stands for all that is below it, unless it ends in `$`.
pub(crate) type Typed = &'static [&'static str];

/// The way to a value from the top of its document.
#[derive(Clone, Default)]
pub(crate) struct Place {
    typed: Typed,
    /// The keys, joined by dots.
    path: String,
    /// The words of the last key, or of the name beside a `value`.
    words: Vec<String>,
    /// Those of the key above.
    parent: Vec<String>,
    /// The `name` of the list item that this is.
    name: String,
    is_secretive: bool,
    is_in_secret: bool,
}

impl Place {
    /// The top of a document.
    pub(crate) fn top(typed: Typed) -> Place {
        Place {
            typed,
            ..Place::default()
        }
    }

    /// This place, once it is known to hold `value`.
    pub(crate) fn holding(mut self, value: &Value) -> Place {
        self.is_in_secret |= value["kind"].text().ends_with("Secret");
        if let Some(name) = value["name"].as_str() {
            self.name = name.into();
        }
        self
    }

    /// The place under `key`. The items of a list share its place.
    pub(crate) fn under(&self, key: &str) -> Place {
        let words = words(if key == "value" { &self.name } else { key });
        Place {
            typed: self.typed,
            path: format!("{}.{key}", self.path),
            is_secretive: self.is_secretive || words.iter().any(|it| credential::is_hint(it)),
            is_in_secret: self.is_in_secret || key == "stringData",
            words,
            parent: self.words.clone(),
            name: String::new(),
        }
    }

    /// Whether `value` may be shown. A map may not: ask about each of its members.
    pub(crate) fn shows(&self, value: &Value) -> bool {
        match &value.data {
            Data::Null => true,
            _ if self.is_in_secret => false,
            Data::Bool(_) => true,
            Data::Int(_) | Data::Float(_) => {
                let is_small = value.to_string().len() <= LONGEST_NUMBER;
                match self.is_secretive {
                    true => is_small && self.is_called(AMOUNTS),
                    false => is_small || self.is_called(AMOUNTS) || self.is_typed(),
                }
            }
            Data::Text(text) => self.shows_text(text),
            Data::List(items) => items.iter().all(|item| self.shows(item)),
            Data::Map(entries) => entries.is_empty(),
        }
    }

    fn shows_text(&self, text: &str) -> bool {
        if text.is_empty() || lists(CHOICES, text) {
            return true;
        }
        if self.is_typed() {
            // An address without a scheme can have a login too.
            let Address { login, place, .. } = Address::widest(text);
            let is_open = matches!(login, None | Some("" | "git")) || place.starts_with("sha256:");
            return is_open && !text.contains('?') && credential::redacted(text) == text;
        }
        let is_measure = (Quantity::parse(text).is_some() || Duration::seconds(text).is_some())
            && text.matches(|c: char| c.is_ascii_digit()).count() <= LONGEST_NUMBER;
        let has_unit = text.ends_with(char::is_alphabetic);
        let of_image = |key| {
            self.is_called(key) && self.parent.iter().chain(&self.words).any(|w| w == "image")
        };
        is_measure && (self.is_called(AMOUNTS) || has_unit && !self.is_secretive)
            || self.is_called("version tag revision") && is_version(text)
            || self.is_called("image images") && is_image(text)
            || of_image("repository registry") && is_image(text)
            || of_image("tag") && Image::CHECK(&format!("a:{text}")).is_ok()
            || of_image("digest") && Image::CHECK(&format!("a@{text}")).is_ok()
    }

    fn is_called(&self, names: &str) -> bool {
        self.words.last().is_some_and(|word| lists(names, word))
    }

    fn is_typed(&self) -> bool {
        let path = format!("{}$", self.path.trim_start_matches('.'));
        let mut rests = self
            .typed
            .iter()
            .filter_map(|start| path.strip_prefix(start));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['$', '.', ' ']))
    }
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// `imageTag`, `image.tag` and `IMAGE_TAG` are all `image` and `tag`.
fn words(key: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (c, before) in key.chars().zip(" ".chars().chain(key.chars())) {
        if c.is_uppercase() && before.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

/// `v1.2.3-rc.1` and the like, with no room for a token.
fn is_version(text: &str) -> bool {
    let text = text.strip_prefix('v').unwrap_or(text);
    let is_part = |part: &str| {
        let word = part.trim_end_matches(|c: char| c.is_ascii_digit());
        part.len() - word.len() <= LONGEST_NUMBER
            && (word.is_empty() || lists("alpha beta rc x", word))
    };
    let parts: Vec<&str> = text.split(['.', '-', '+']).collect();
    text.starts_with(|c: char| c.is_ascii_digit())
        && parts.len() <= 5
        && parts.into_iter().all(is_part)
}

/// A reference that cannot be taken for `user:password`.
fn is_image(text: &str) -> bool {
    let (name, tag, _) = Image::parts(text);
    let is_release = |tag: &str| tag == "latest" || tag.split('-').next().is_some_and(is_version);
    Image::CHECK(text).is_ok() && (name.contains('/') || tag.is_none_or(is_release))
}

/// A key or an item's name for a path: itself, unless it is an address or holds a value.
pub(crate) fn key(key: &str) -> &str {
    match key.contains([':', '@', '=', '?']) {
        true => "…",
        false => key,
    }
}
