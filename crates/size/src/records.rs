//! Reads jobs as GitHub's REST API gives them, from a stream of any length.

use std::borrow::Cow;
use std::io::Read;

use argosmith_yaml::MAX_BYTES;
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::error::Category;
use serde_json::value::RawValue;

const CHUNK: usize = 1 << 20;

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
pub(crate) struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

/// A job, a page of jobs, or the API's refusal.
#[derive(Deserialize)]
#[serde(expecting = "a job", bound(deserialize = "'de: 'a"))]
pub(crate) struct Record<'a> {
    pub id: Option<&'a RawValue>,
    pub labels: Option<&'a RawValue>,
    pub name: Option<Text<'a>>,
    pub html_url: Option<Text<'a>>,
    pub status: Option<Text<'a>>,
    pub conclusion: Option<Text<'a>>,
    pub runner_name: Option<Text<'a>>,
    pub runner_group_name: Option<Text<'a>>,
    pub created_at: Option<Text<'a>>,
    pub started_at: Option<Text<'a>>,
    pub completed_at: Option<Text<'a>>,
    jobs: Option<Vec<&'a RawValue>>,
    message: Option<Text<'a>>,
    workflow_runs: Option<&'a RawValue>,
}

/// What is wrong, and at which byte of the buffer.
type Fault = (usize, String);

/// Hands each job to `take`. An error comes with its line.
pub(crate) fn read(
    source: &mut dyn Read,
    take: &mut dyn FnMut(&Record<'_>) -> Result<(), String>,
) -> Result<(), (usize, String)> {
    // Windows PowerShell's `>` writes UTF-16.
    let mut source = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .build(source);
    let (mut buffer, mut line, mut open_arrays) = (Vec::new(), 1, 0);
    loop {
        if buffer.len() >= MAX_BYTES {
            let limit = MAX_BYTES >> 20;
            return Err((
                line,
                format!(
                    "this object is larger than the limit of {limit} MiB; give its jobs one a line"
                ),
            ));
        }
        let wanted = buffer.len().max(CHUNK);
        let got = (&mut source).take(wanted as u64).read_to_end(&mut buffer);
        let is_last = got.map_err(|error| (line, error.to_string()))? < wanted;
        let used = scan(&buffer, is_last, &mut open_arrays, take)
            .map_err(|(at, why)| (line + newlines(&buffer[..at]), why))?;
        line += newlines(&buffer[..used]);
        buffer.drain(..used);
        match (is_last, open_arrays) {
            (true, 0) => return Ok(()),
            (true, _) => {
                return Err((
                    line,
                    "the array does not end, so the file was cut short".into(),
                ));
            }
            _ => {}
        }
    }
}

fn newlines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|byte| **byte == b'\n').count()
}

/// Takes each whole object in `buffer`, and says how many bytes that used.
fn scan(
    buffer: &[u8],
    is_last: bool,
    open_arrays: &mut usize,
    take: &mut dyn FnMut(&Record<'_>) -> Result<(), String>,
) -> Result<usize, Fault> {
    let mut at = 0;
    loop {
        let rest = &buffer[at..];
        at += match rest {
            [] => return Ok(at),
            [b' ' | b'\t' | b'\r' | b'\n' | b',', ..] => 1,
            // Joined files each bring their byte order mark.
            [0xef, 0xbb, 0xbf, ..] => 3,
            [0xef] | [0xef, 0xbb] if !is_last => return Ok(at),
            [b'[', ..] => {
                *open_arrays += 1;
                1
            }
            [b']', ..] if *open_arrays > 0 => {
                *open_arrays -= 1;
                1
            }
            [b'{', ..] => {
                let mut objects = serde_json::Deserializer::from_slice(rest).into_iter();
                match objects.next() {
                    Some(Ok(record)) => unpack(&record, buffer, at, take)?,
                    Some(Err(error)) if is_last || !error.is_eof() => {
                        return Err(broken(&error, buffer, at));
                    }
                    _ => return Ok(at),
                }
                objects.byte_offset()
            }
            [0, ..] | [_, 0, ..] => {
                return Err((
                    at,
                    "this is not text in UTF-8, nor in UTF-16 with a byte order mark".into(),
                ));
            }
            _ => {
                return Err((
                    at,
                    "this is not a job in JSON, nor an array or a page of them".into(),
                ));
            }
        };
    }
}

fn unpack(
    record: &Record<'_>,
    buffer: &[u8],
    at: usize,
    take: &mut dyn FnMut(&Record<'_>) -> Result<(), String>,
) -> Result<(), Fault> {
    match record {
        Record {
            jobs: Some(jobs), ..
        } => jobs.iter().try_for_each(|job| {
            let at = job.get().as_ptr().addr() - buffer.as_ptr().addr();
            let job =
                serde_json::from_str(job.get()).map_err(|error| broken(&error, buffer, at))?;
            take(&job).map_err(|why| (at, why))
        }),
        Record {
            workflow_runs: Some(_),
            ..
        } => Err((
            at,
            "these are workflow runs; fetch each run's `jobs_url`".into(),
        )),
        Record {
            id: None,
            message: Some(Text(message)),
            ..
        } => Err((
            at,
            format!("GitHub answered {message:?} here, so jobs are missing"),
        )),
        _ => take(record).map_err(|why| (at, why)),
    }
}

/// The fault in the object that begins at `start`.
fn broken(error: &serde_json::Error, buffer: &[u8], start: usize) -> Fault {
    let rest = &buffer[start..];
    // The parser notices only on the next line that a job on one line was cut short.
    let lines = match rest {
        [_, b'\r' | b'\n', ..] => error.line().saturating_sub(1),
        _ => 0,
    };
    let before = rest.split_inclusive(|byte| *byte == b'\n').take(lines);
    let at = start + before.map(<[u8]>::len).sum::<usize>();
    let said = error.to_string();
    let said = said
        .rsplit_once(" at line ")
        .map_or(&*said, |(said, _)| said);
    let why = match error.classify() {
        Category::Eof => "the file ends inside a job, so it was cut short".into(),
        Category::Data => format!("a field of this job is wrong: {said}"),
        _ => format!("this is not valid JSON: {said}"),
    };
    (at, why)
}
