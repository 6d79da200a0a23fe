//! Every glob dialect. The input is a pattern, a line end and a text.
#![no_main]

use argosmith_argocd::glob::{self, Glob};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (pattern, text) = input.split_once('\n').unwrap_or((input, "a/b.yaml"));
    let dialects = [Glob::plain, Glob::url, Glob::path, Glob::doublestar];
    for glob in dialects.map(|dialect| dialect(pattern)) {
        let matches = glob.matches(text);
        assert!(glob.is_valid() || !matches);
        if glob.is_valid() && !glob::is_pattern(pattern) {
            assert_eq!(matches, pattern == text);
        }
    }
    Glob::pathspec(pattern).matches(text);
    assert!(pattern.contains(glob::fixed_folder(pattern)));
});
