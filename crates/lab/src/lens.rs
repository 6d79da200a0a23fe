//! A view of an API server in which some objects look different.
//!
//! Argo CD syncs its own settings and its clusters' Secrets from Git, and would undo any edit. So the
//! objects stay as they were written, and it reads them through this.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::sync::Arc;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::api::text;
use crate::cluster::Cluster;
use crate::http::{self, Message};
use crate::pki;
use crate::process::{Process, listen, port};
use crate::web::Address;

/// Changes an object of the given plural.
type Edit = Box<dyn Fn(&str, &mut Value) + Send + Sync>;

/// A plain HTTP server in front of a cluster. It ends when this is dropped.
pub struct Lens {
    _view: Arc<View>,
    port: u16,
}

struct View {
    /// The cluster's plain port.
    behind: u16,
    /// Where a `CONNECT` leads.
    tunnel: u16,
    /// What precedes each path, and is not the API's.
    prefix: String,
    edited: &'static [&'static str],
    edit: Edit,
    _tls: Option<Process>,
}

impl Lens {
    /// Shows the objects of the kinds whose plurals are `edited` as `edit` leaves them.
    pub fn editing(
        cluster: &Cluster,
        edited: &'static [&'static str],
        edit: impl Fn(&str, &mut Value) + Send + Sync + 'static,
    ) -> Result<Lens> {
        Lens::start(cluster, "", edited, Box::new(edit))
    }

    /// A proxy at which `cluster` answers for the URL `server`. Also gives the `config` of the Argo CD
    /// cluster Secret that uses it.
    pub fn standing_in(cluster: &Cluster, server: &str) -> Result<(Lens, String)> {
        let prefix = Address::of(server).path.trim_end_matches('/');
        let lens = Lens::start(cluster, prefix, &[], Box::new(|_, _| {}))?;
        let tls = json!({"insecure": true});
        let config =
            json!({"bearerToken": cluster.token, "proxyUrl": lens.url(), "tlsClientConfig": tls});
        Ok((lens, config.to_string()))
    }

    fn start(
        cluster: &Cluster,
        prefix: &str,
        edited: &'static [&'static str],
        edit: Edit,
    ) -> Result<Lens> {
        let port = port();
        let listener = listen(port)?;
        // A prefix can only be taken off in the clear.
        let tls = (!prefix.is_empty()).then(|| pki::unwrap_tls(&cluster.shared, "127.0.0.1", port));
        let (tunnel, tls) = tls.transpose()?.unzip();
        let view = Arc::new(View {
            behind: cluster.api().port,
            tunnel: tunnel.unwrap_or(cluster.port),
            prefix: prefix.into(),
            edited,
            edit,
            _tls: tls,
        });
        http::serve(listener, &view, View::answer);
        Ok(Lens { _view: view, port })
    }

    pub(crate) fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }
}

impl View {
    fn answer(&self, mut client: TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(client.try_clone()?);
        let request = Message::read(&mut reader)?;
        let (method, target) = (&request.start[0], &request.start[1]);
        if method == "CONNECT" {
            return http::tunnel(client, self.tunnel);
        }
        let target = if target.starts_with('/') {
            target
        } else {
            Address::of(target).path
        };
        let target = target.strip_prefix(&self.prefix).unwrap_or(target);
        let plural = plural_of(target).filter(|it| self.edited.contains(it));

        // Version 1.0 rules out a chunked answer.
        let body = request.body(&mut reader)?;
        let mut head = format!(
            "{method} {target} HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Length: {}\r\n",
            body.len()
        );
        for (name, value) in &request.headers {
            let is_passed = name == "content-type" || name == "accept" && plural.is_none();
            if is_passed || name == "user-agent" || name.starts_with("impersonate-") {
                head += &format!("{name}: {value}\r\n");
            }
        }
        let mut server = TcpStream::connect(("127.0.0.1", self.behind))?;
        server.write_all(&[head.as_bytes(), b"\r\n", &body].concat())?;
        let Some(plural) = plural else {
            return io::copy(&mut server, &mut client).map(drop);
        };

        let mut server = BufReader::new(server);
        let status = &Message::read(&mut server)?.start[1];
        client.write_all(
            format!("HTTP/1.0 {status} Lab\r\nContent-Type: application/json\r\n\r\n").as_bytes(),
        )?;
        // An object, a list, and each event of a watch take one line.
        for line in server.lines() {
            let mut answer: Value = line?.parse()?;
            self.edit_all(plural, &mut answer);
            client.write_all(format!("{answer}\n").as_bytes())?;
        }
        Ok(())
    }

    fn edit_all(&self, plural: &str, answer: &mut Value) {
        if let Some(Value::Array(objects)) = answer.get_mut("items") {
            objects
                .iter_mut()
                .for_each(|object| (self.edit)(plural, object));
        } else if let Some(object) = answer.get_mut("object") {
            self.edit_all(plural, object);
        } else if answer["metadata"]["name"].is_string() {
            (self.edit)(plural, answer);
        }
    }
}

/// The plural of the namespaced kind that a request is for.
fn plural_of(target: &str) -> Option<&str> {
    let (_, rest) = target.split('?').next()?.split_once("/namespaces/")?;
    rest.split('/').nth(1)
}

/// Bytes as a Secret's `data` holds them.
pub fn encoded(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// The text of a value in a Secret's `data`.
pub fn decoded(value: &Value) -> String {
    let bytes = BASE64_STANDARD.decode(text(value)).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
