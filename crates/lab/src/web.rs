//! The lab's internet: a proxy that answers for the URLs mounted on it, and never forwards.
//!
//! Git, Helm, Kustomize and Argo CD all honour `https_proxy`, so manifests keep their real URLs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, BufReader};
use std::net::{IpAddr, Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};

use crate::charts::Charts;
use crate::http::{self, Message, Response};
use crate::pki;
use crate::process::{Process, hold, listen, port};
use crate::tools::{Tools, run};

/// The byte with which a client starts TLS.
const HANDSHAKE: u8 = 0x16;

/// What answers at a URL.
pub enum Mount {
    /// A work tree, and the `Authorization` header that it demands, if it is private.
    Git(PathBuf, Option<String>),
    /// A Helm repository, which is an OCI registry too.
    Charts(Charts),
    /// One file.
    File(Vec<u8>),
}

pub(crate) struct Web(Arc<Site>);

struct Site {
    tools: Tools,
    port: u16,
    /// By host and path, in lower case.
    mounts: Mutex<BTreeMap<String, Arc<Mount>>>,
    /// For each host asked for, the process that unwraps its TLS, and that process's port.
    hosts: Mutex<HashMap<String, (u16, Process)>>,
    /// The addresses on loopback that URLs name. No program asks a proxy for those.
    direct: Mutex<BTreeSet<(IpAddr, u16)>>,
}

impl Web {
    pub(crate) fn start(tools: Tools) -> Result<Web> {
        let site = Arc::new(Site {
            tools,
            port: port(),
            mounts: Mutex::default(),
            hosts: Mutex::default(),
            direct: Mutex::default(),
        });
        http::serve(listen(site.port)?, &site, Site::answer);
        Ok(Web(site))
    }

    pub(crate) fn port(&self) -> u16 {
        self.0.port
    }

    pub(crate) fn mount(&self, url: &str, mount: Mount) -> Result<()> {
        let Address { host, port, path } = Address::of(url);
        if let Some(address) = loopback(host).map(|ip| (ip, port))
            && hold(&self.0.direct).insert(address)
        {
            let listener = TcpListener::bind(address);
            let listener =
                listener.with_context(|| format!("cannot stand in for {host}:{port}"))?;
            http::serve(listener, &self.0, Site::answer);
        }
        let path = path.trim_end_matches('/').trim_end_matches(".git");
        hold(&self.0.mounts).insert(place(host, port, path), Arc::new(mount));
        Ok(())
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        hold(&self.0.hosts).clear();
    }
}

/// The parts of a URL, or of what follows its scheme.
pub(crate) struct Address<'a> {
    pub(crate) host: &'a str,
    port: u16,
    pub(crate) path: &'a str,
}

impl<'a> Address<'a> {
    pub(crate) fn of(url: &'a str) -> Address<'a> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let authority = authority.rsplit('@').next().unwrap_or(authority);
        let named =
            (authority.rsplit_once(':')).and_then(|(host, port)| Some((host, port.parse().ok()?)));
        let (host, port) = named.unwrap_or((authority, if scheme == "http" { 80 } else { 443 }));
        Address { host, port, path }
    }
}

fn loopback(host: &str) -> Option<IpAddr> {
    match host {
        "localhost" => Some(Ipv4Addr::LOCALHOST.into()),
        _ => (host.trim_matches(['[', ']']).parse().ok()).filter(IpAddr::is_loopback),
    }
}

/// The key of a mount. A host serves the same with TLS and without.
fn place(host: &str, port: u16, path: &str) -> String {
    let port = if port == 80 { 443 } else { port };
    format!("{host}:{port}{path}").to_ascii_lowercase()
}

impl Site {
    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        if http::first_byte(&stream)? == HANDSHAKE {
            let port = stream.local_addr()?.port();
            let is_it = |it: &Address<'_>| it.port == port && loopback(it.host).is_some();
            let places = Vec::from_iter(hold(&self.mounts).keys().cloned());
            let address = places.iter().map(|it| Address::of(it)).find(is_it);
            let tls = address.and_then(|it| self.tls_port(it.host));
            return tls.map_or(Ok(()), |tls| http::join(stream, tls));
        }
        let mut reader = BufReader::new(stream.try_clone()?);
        let request = Message::read(&mut reader)?;
        let (method, target) = (request.start[0].as_str(), request.start[1].as_str());
        if method == "CONNECT" {
            return match self.tls_port(Address::of(target).host) {
                Some(port) => http::tunnel(stream, port),
                None => Response::error(403).write(&mut stream, method),
            };
        }
        let response = self.respond(&request, &request.body(&mut reader)?);
        response
            .unwrap_or(Response::error(404))
            .write(&mut stream, method)
    }

    /// None for a host that serves nothing.
    fn tls_port(&self, host: &str) -> Option<u16> {
        let is_its = |place: &&String| Address::of(place).host.eq_ignore_ascii_case(host);
        hold(&self.mounts).keys().find(is_its)?;
        let mut hosts = hold(&self.hosts);
        if !hosts.contains_key(host) {
            hosts.insert(
                host.into(),
                pki::unwrap_tls(&self.tools, host, self.port).ok()?,
            );
        }
        hosts.get(host).map(|(port, _)| *port)
    }

    fn respond(&self, request: &Message, body: &[u8]) -> Option<Response> {
        let Address { host, port, .. } = Address::of(request.header("host"));
        let target = &request.start[1];
        let (target, query) = target.split_once('?').unwrap_or((target, ""));
        let path = Address::of(target)
            .path
            .replace(".git/", "/")
            .replace("//", "/");
        if path == "/v2/" {
            return Some(Response::ok("application/json", b"{}".into()));
        }
        // A registry's paths start with `/v2`.
        let mut paths = [&path[..]].into_iter().chain(path.strip_prefix("/v2"));
        paths.find_map(|path| {
            let (rest, mount) = self.mounted(&place(host, port, path))?;
            let rest = path.get(path.len().checked_sub(rest)?..)?;
            match &*mount {
                Mount::File(content) => Some(Response::ok("text/plain", content.clone())),
                Mount::Charts(charts) => charts.respond(rest),
                Mount::Git(_, Some(login)) if request.header("authorization") != login => {
                    Some(Response::error(401).with("WWW-Authenticate", "Basic realm=\"lab\""))
                }
                Mount::Git(folder, _) => self.git(folder, (rest, query), request, body),
            }
        })
    }

    /// The innermost mount around `place`, and the length of what follows it.
    fn mounted(&self, place: &str) -> Option<(usize, Arc<Mount>)> {
        hold(&self.mounts).iter().rev().find_map(|(prefix, mount)| {
            let rest = place.strip_prefix(prefix)?;
            (rest.is_empty() || rest.starts_with('/')).then(|| (rest.len(), mount.clone()))
        })
    }

    fn git(
        &self,
        folder: &Path,
        (path, query): (&str, &str),
        request: &Message,
        body: &[u8],
    ) -> Option<Response> {
        let mut git = self.tools.command("git");
        git.arg("http-backend")
            .env("GIT_PROJECT_ROOT", folder)
            .envs([
                ("GIT_HTTP_EXPORT_ALL", "1"),
                ("PATH_INFO", &format!("/.git{path}")),
                ("QUERY_STRING", query),
                ("REQUEST_METHOD", &request.start[0]),
                ("CONTENT_TYPE", request.header("content-type")),
                ("HTTP_CONTENT_ENCODING", request.header("content-encoding")),
            ]);
        let output = [b"CGI answer\r\n", &run(&mut git, body).ok()?[..]].concat();
        let mut output = &output[..];
        let head = Message::read(&mut output).ok()?;
        let is_ok = head.header("status").is_empty();
        is_ok.then(|| Response::ok(head.header("content-type"), output.into()))
    }
}
