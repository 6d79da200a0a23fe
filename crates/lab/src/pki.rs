//! A throwaway certificate authority, and TLS in front of a plain port.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::process::{Process, port};
use crate::tools::{Tools, run};

pub(crate) struct Certificate {
    pub(crate) cert: PathBuf,
    pub(crate) key: PathBuf,
}

pub(crate) fn authority(tools: &Tools) -> Result<()> {
    run(&mut request(tools, "ca").0, &[]).map(drop)
}

pub(crate) fn authority_file(tools: &Tools) -> PathBuf {
    tools.home.join("ca.crt")
}

/// A certificate for a host name or an address.
pub(crate) fn issue(tools: &Tools, name: &str, host: &str) -> Result<Certificate> {
    let (mut openssl, certificate) = request(tools, name);
    let kind = match host.parse::<std::net::IpAddr>() {
        Ok(_) => "IP",
        Err(_) => "DNS",
    };
    openssl
        .args(["-CA", "ca.crt", "-CAkey", "ca.key"])
        .args(["-addext", &format!("subjectAltName={kind}:{host}")])
        .args(["-addext", "basicConstraints=critical,CA:FALSE"]);
    run(&mut openssl, &[])?;
    Ok(certificate)
}

fn request(tools: &Tools, name: &str) -> (Command, Certificate) {
    let [cert, key] = ["crt", "key"].map(|ending| tools.home.join(format!("{name}.{ending}")));
    let mut openssl = tools.command("openssl");
    openssl
        .current_dir(&tools.home)
        .args("req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(' '))
        .args(["-subj", &format!("/CN={name:.64}")])
        .arg("-out")
        .arg(&cert)
        .arg("-keyout")
        .arg(&key);
    (openssl, Certificate { cert, key })
}

/// Starts a server that speaks TLS as `host`, and passes what it hears to `plain`. Gives its port.
pub(crate) fn unwrap_tls(tools: &Tools, host: &str, plain: u16) -> Result<(u16, Process)> {
    let port = port();
    let name = format!("tls-{port}");
    issue(tools, &name, host)?;
    let options = format!("bind=127.0.0.1,fork,backlog=64,verify=0,cert={name}.crt,key={name}.key");
    let mut socat = tools.command("socat");
    socat
        .current_dir(&tools.home)
        .args(["-d", "-d", "-t", "60"])
        .arg(format!("OPENSSL-LISTEN:{port},{options}"))
        .arg(format!("TCP4:127.0.0.1:{plain}"));
    let socat = Process::start(&mut socat, tools.home.join(format!("{name}.log")))?;
    socat.wait_for_log("listening on")?;
    Ok((port, socat))
}

/// Text that nobody can guess.
pub(crate) fn random_text() -> Result<String> {
    let mut bytes = [0; 16];
    File::open("/dev/urandom")?.read_exact(&mut bytes)?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}
