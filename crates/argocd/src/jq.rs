//! Whether gojq compiles a path, which Argo CD gives it as `del(PATH)` (`NewIgnoreNormalizer`).
//!
//! Only the grammar and the functions' names count, so no tree is built and no operator has a rank.

/// The functions and constants of gojq 0.12.
const BUILT_IN: &str = "IN INDEX JOIN abs acos acosh add all any arrays ascii_downcase ascii_upcase \
    asin asinh atan atan2 atanh booleans bsearch builtins capture cbrt ceil combinations contains \
    copysign cos cosh debug del delpaths drem empty endswith env erf erfc error exp exp10 exp2 \
    explode expm1 fabs false fdim finites first flatten floor fma fmax fmin fmod format frexp \
    from_entries fromdate fromdateiso8601 fromjson fromstream gamma getpath gmtime group_by gsub \
    halt halt_error has hypot implode in index indices infinite input inputs inside isempty \
    isfinite isinfinite isnan isnormal iterables j0 j1 jn join keys last ldexp leaf_paths length \
    lgamma limit localtime log log10 log1p log2 logb ltrim ltrimstr map map_values match max \
    max_by min min_by mktime modf modulemeta nan nearbyint nextafter nexttoward normals not now \
    nth null nulls numbers objects path paths pick pow pow10 range recurse remainder repeat \
    reverse rindex rint round rtrim rtrimstr scalars scalb scalbln scan select setpath \
    significand sin sinh skip sort sort_by split splits sqrt startswith strflocaltime strftime \
    strings strptime sub tan tanh test tgamma to_entries toboolean todate todateiso8601 tojson \
    tonumber tostream tostring transpose trim trimstr true trunc truncate_stream type unique \
    unique_by until utf8bytelength values walk while with_entries y0 y1 yn";

/// Longer ones come before those that they start with.
const OPERATORS: [&str; 21] = [
    "//=", "//", "|=", "+=", "-=", "*=", "/=", "%=", "==", "!=", "<=", ">=", "<", ">", "=", "|",
    "+", "-", "*", "/", "%",
];
const MAX_DEPTH: usize = 100;

/// Why a path does not compile.
pub enum Fault<'a> {
    /// It makes no sense from this text on.
    At(&'a str),
    /// It calls this function, which nothing defines.
    Unknown(&'a str),
}

/// The first fault of `path`, if it has one.
pub fn fault(path: &str) -> Option<Fault<'_>> {
    let mut parser = Parser {
        rest: path,
        defined: Vec::new(),
        depth: 0,
    };
    let parsed = parser.query(true);
    let parsed = parsed.and_then(|()| parser.require(parser.rest.trim().is_empty()));
    parsed.err()
}

type Parsed<'a> = Result<(), Fault<'a>>;

struct Parser<'a> {
    rest: &'a str,
    /// The path's own functions, and their parameters.
    defined: Vec<&'a str>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn require(&self, holds: bool) -> Parsed<'a> {
        holds.then_some(()).ok_or(Fault::At(self.rest.trim()))
    }

    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start();
        // A comment in the last line stays, since it would take the closing bracket with it.
        while let Some((_, rest)) = (self.rest.strip_prefix('#')).and_then(|it| it.split_once('\n'))
        {
            self.rest = rest.trim_start();
        }
    }

    /// Takes a sign or a whole word, if it is next.
    fn take(&mut self, token: &str) -> bool {
        self.skip_space();
        let is_whole = |rest: &&str| !token.starts_with(is_word) || !rest.starts_with(is_word);
        let rest = self.rest.strip_prefix(token).filter(is_whole);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    fn expect(&mut self, token: &str) -> Parsed<'a> {
        let is_next = self.take(token);
        self.require(is_next)
    }

    /// Takes the name that starts right here.
    fn name(&mut self) -> Result<&'a str, Fault<'a>> {
        self.require(self.rest.starts_with(is_letter))?;
        let (all, rest) = (self.rest, self.rest.trim_start_matches(is_word));
        self.rest = rest;
        Ok(&all[..all.len() - rest.len()])
    }

    fn query(&mut self, has_commas: bool) -> Parsed<'a> {
        loop {
            self.operand()?;
            if self.take("as") {
                self.term()?;
                while self.take("?//") {
                    self.term()?;
                }
                self.expect("|")?;
                continue;
            }
            let mut operators = OPERATORS.iter().chain(&["and", "or"]);
            let goes_on = operators.any(|it| self.take(it)) || has_commas && self.take(",");
            if !goes_on {
                return Ok(());
            }
        }
    }

    fn query_to(&mut self, end: &str) -> Parsed<'a> {
        self.query(true)?;
        self.expect(end)
    }

    fn arguments(&mut self) -> Parsed<'a> {
        self.query(true)?;
        while self.take(";") {
            self.query(true)?;
        }
        self.expect(")")
    }

    /// A term with all that follows it: fields, indexes and `?`.
    fn operand(&mut self) -> Parsed<'a> {
        while self.take("-") || self.take("+") {}
        self.term()?;
        loop {
            if self.take("[") {
                self.index()?;
            } else if self.take(".") {
                if !self.rest.trim_start().starts_with('[') {
                    self.field()?;
                }
            } else if !self.take("?") {
                return Ok(());
            }
        }
    }

    fn field(&mut self) -> Parsed<'a> {
        match self.rest.starts_with(is_letter) {
            true => self.name().map(drop),
            false => self.expect("\"").and_then(|()| self.string()),
        }
    }

    fn index(&mut self) -> Parsed<'a> {
        if self.take(":") {
            return self.query_to("]");
        }
        if self.take("]") {
            return Ok(());
        }
        self.query(true)?;
        if self.take(":") && !self.rest.trim_start().starts_with(']') {
            self.query(true)?;
        }
        self.expect("]")
    }

    fn term(&mut self) -> Parsed<'a> {
        self.depth += 1;
        self.require(self.depth <= MAX_DEPTH)?;
        self.skip_space();
        let digits = self.rest.strip_prefix('.').unwrap_or(self.rest);
        if digits.starts_with(|c: char| c.is_ascii_digit()) {
            self.rest =
                digits.trim_start_matches(|c: char| c.is_ascii_digit() || ".eE".contains(c));
            // What is left of an exponent with a sign reads as a sum.
        } else if self.take("..") {
        } else if self.take(".") {
            if self.rest.starts_with(is_letter) || self.rest.trim_start().starts_with('"') {
                self.field()?;
            }
        } else if self.take("\"") {
            self.string()?;
        } else if self.take("$") {
            self.name()?;
        } else if self.take("@") {
            self.name()?;
            if self.take("\"") {
                self.string()?;
            }
        } else if self.take("(") {
            self.query_to(")")?;
        } else if self.take("[") {
            if !self.take("]") {
                self.query_to("]")?;
            }
        } else if self.take("{") {
            self.object()?;
        } else {
            self.word()?;
        }
        self.depth -= 1;
        Ok(())
    }

    /// What starts with a keyword, or a call.
    fn word(&mut self) -> Parsed<'a> {
        match self.name()? {
            "if" => {
                let mut has_branch = true;
                while has_branch {
                    self.query_to("then")?;
                    self.query(true)?;
                    has_branch = self.take("elif");
                }
                if self.take("else") {
                    self.query(true)?;
                }
                self.expect("end")
            }
            "try" => {
                self.operand()?;
                match self.take("catch") {
                    true => self.operand(),
                    false => Ok(()),
                }
            }
            "reduce" | "foreach" => {
                self.operand()?;
                self.expect("as")?;
                self.term()?;
                self.expect("(")?;
                self.arguments()
            }
            "label" | "break" => self.term(),
            "def" => {
                let mut has_name = true;
                while has_name {
                    self.take("$");
                    let name = self.name()?;
                    self.defined.push(name);
                    has_name = self.take("(") || self.take(";");
                }
                self.take(")");
                self.expect(":")?;
                self.query_to(";")?;
                self.operand()
            }
            name if !self.defined.contains(&name) && !BUILT_IN.split(' ').any(|it| it == name) => {
                Err(Fault::Unknown(name))
            }
            _ if self.take("(") => self.arguments(),
            _ => Ok(()),
        }
    }

    fn object(&mut self) -> Parsed<'a> {
        while !self.take("}") {
            match self.rest.starts_with(is_letter) {
                true => self.field()?,
                false => self.term()?,
            }
            if self.take(":") {
                self.query(false)?;
            }
            if !self.take(",") {
                return self.expect("}");
            }
        }
        Ok(())
    }

    /// What follows an opening quote.
    fn string(&mut self) -> Parsed<'a> {
        loop {
            self.rest = self.rest.trim_start_matches(|c| c != '"' && c != '\\');
            if let Some(rest) = self.rest.strip_prefix("\\(") {
                self.rest = rest;
                self.query_to(")")?;
            } else if let Some(rest) = (self.rest.strip_prefix('\\'))
                .and_then(|it| it.strip_prefix(|c| "\"\\/bfnrtu".contains(c)))
            {
                self.rest = rest;
            } else {
                return self.expect("\"");
            }
        }
    }
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || c == '_'
}

fn is_word(c: char) -> bool {
    is_letter(c) || c.is_ascii_digit()
}
