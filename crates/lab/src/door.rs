//! The one way into a lab from outside: a socket that was opened there, and handed in.
//!
//! It is a proxy to the API servers, which want their token, and otherwise argocd-server, which
//! wants its password. Both are in files that only their owner can read.

use std::io::{self, BufReader};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::http::{self, Message, Response};

/// An open door. It closes when this is dropped.
pub struct Door {
    _rooms: Arc<Rooms>,
}

struct Rooms {
    api_servers: Vec<u16>,
    argocd_server: u16,
}

impl Door {
    /// Lets the clients of `listener` reach the clusters, and argocd-server at its port.
    pub fn open(listener: TcpListener, clusters: &[&Cluster], argocd_server: u16) -> Door {
        let rooms = Arc::new(Rooms {
            api_servers: clusters.iter().map(|cluster| cluster.port).collect(),
            argocd_server,
        });
        http::serve(listener, &rooms, Rooms::answer);
        Door { _rooms: rooms }
    }
}

impl Rooms {
    fn answer(&self, mut client: TcpStream) -> io::Result<()> {
        if http::first_byte(&client)? != b'C' {
            return http::join(client, self.argocd_server);
        }
        let request = Message::read(&mut BufReader::new(&client))?;
        let mut ports = self.api_servers.iter();
        match ports.find(|port| request.start[1] == format!("127.0.0.1:{port}")) {
            Some(port) => http::tunnel(client, *port),
            None => Response::error(403).write(&mut client, "CONNECT"),
        }
    }
}

/// A kubeconfig with a context for each cluster, reached through the door at `port`.
pub fn kubeconfig(port: u16, clusters: &[&Cluster]) -> Value {
    let configs = Vec::from_iter(clusters.iter().map(|cluster| {
        let mut config = cluster.config("default");
        config["clusters"][0]["cluster"]["proxy-url"] = json!(format!("http://127.0.0.1:{port}"));
        config
    }));
    let all = |key: &str| Vec::from_iter(configs.iter().map(|config| &config[key][0]));
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": all("clusters"),
        "users": all("users"),
        "contexts": all("contexts"),
        "current-context": clusters.first().map(|cluster| cluster.name()),
    })
}

/// A kubeconfig for the time before any cluster is up. It leads to the door at `port`, and no further.
pub fn early_kubeconfig(port: u16) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "lab", "cluster": {"server": format!("http://127.0.0.1:{port}")}}],
        "contexts": [{"name": "lab", "context": {"cluster": "lab"}}],
        "current-context": "lab",
    })
}
