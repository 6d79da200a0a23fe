//! As much HTTP as the lab needs: one request for each connection.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Weak};
use std::thread;

/// A request or a response.
pub(crate) struct Message {
    /// The words of the first line.
    pub(crate) start: Vec<String>,
    pub(crate) headers: HashMap<String, String>,
}

impl Message {
    /// Reads up to the body.
    pub(crate) fn read(reader: &mut impl BufRead) -> io::Result<Message> {
        let mut lines = reader.lines();
        let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)??;
        let start: Vec<String> = first.split(' ').map(String::from).collect();
        if start.len() < 2 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut headers = HashMap::new();
        for line in lines {
            let line = line?;
            let Some((name, value)) = line.split_once(':') else {
                break;
            };
            headers.insert(name.to_lowercase(), value.trim().to_owned());
        }
        Ok(Message { start, headers })
    }

    /// A header's value by its lower-case name, or "".
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    /// Reads the body that follows it.
    pub(crate) fn body(&self, reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
        let mut body = Vec::new();
        if self.header("transfer-encoding") != "chunked" {
            let length = self.header("content-length").parse().unwrap_or(0);
            reader.take(length).read_to_end(&mut body)?;
            return Ok(body);
        }
        loop {
            let mut line = String::new();
            reader.read_line(&mut line)?;
            let size = u64::from_str_radix(line.trim(), 16).map_err(io::Error::other)?;
            reader.take(size).read_to_end(&mut body)?;
            reader.read_line(&mut line)?;
            if size == 0 {
                return Ok(body);
            }
        }
    }
}

/// Returns the status and the body. Version 1.0 rules out a chunked answer.
pub(crate) fn send(
    port: u16,
    method: &str,
    path: &str,
    (media, accepted): (&str, &str),
    body: &str,
) -> io::Result<(u16, String)> {
    let mut stream = TcpStream::connect(("127.0.0.1", port))?;
    let length = body.len();
    let request = format!(
        "{method} {path} HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Type: {media}\r\nAccept: {accepted}\r\n\
         Content-Length: {length}\r\n\r\n{body}"
    );
    stream.write_all(request.as_bytes())?;
    let mut reader = BufReader::new(stream);
    let status = Message::read(&mut reader)?.start[1]
        .parse()
        .map_err(io::Error::other)?;
    let mut body = String::new();
    reader.read_to_string(&mut body)?;
    Ok((status, body))
}

pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) headers: Vec<(&'static str, String)>,
    pub(crate) body: Vec<u8>,
}

impl Response {
    pub(crate) fn ok(media: &str, body: Vec<u8>) -> Response {
        Response {
            status: 200,
            headers: vec![("Content-Type", media.to_owned())],
            body,
        }
    }

    pub(crate) fn error(status: u16) -> Response {
        Response {
            status,
            headers: Vec::new(),
            body: Vec::new(),
        }
    }

    pub(crate) fn with(mut self, name: &'static str, value: &str) -> Response {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub(crate) fn write(&self, stream: &mut impl Write, method: &str) -> io::Result<()> {
        let (status, length) = (self.status, self.body.len());
        let mut head =
            format!("HTTP/1.1 {status} Lab\r\nConnection: close\r\nContent-Length: {length}\r\n");
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        stream.write_all((head + "\r\n").as_bytes())?;
        stream.write_all(if method == "HEAD" { &[] } else { &self.body })
    }
}

/// Answers each connection in a thread of its own, for as long as `server` lives.
pub(crate) fn serve<T: Send + Sync + 'static>(
    listener: TcpListener,
    server: &Arc<T>,
    answer: fn(&T, TcpStream) -> io::Result<()>,
) {
    let server: Weak<T> = Arc::downgrade(server);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let Some(server) = server.upgrade() else {
                return;
            };
            let _ = stream.set_nodelay(true);
            // A client that hangs up is no fault of the lab.
            thread::spawn(move || answer(&server, stream));
        }
    });
}

/// The first byte that the client has sent, which is left for the next reader.
pub(crate) fn first_byte(client: &TcpStream) -> io::Result<u8> {
    let mut first = [0];
    client.peek(&mut first)?;
    Ok(first[0])
}

/// Grants a `CONNECT`, and joins the client to `port`.
pub(crate) fn tunnel(mut client: TcpStream, port: u16) -> io::Result<()> {
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    join(client, port)
}

/// Passes bytes both ways between the client and `port`.
pub(crate) fn join(client: TcpStream, port: u16) -> io::Result<()> {
    let server = TcpStream::connect(("127.0.0.1", port))?;
    let pump = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = to.set_nodelay(true);
        let _ = io::copy(&mut from, &mut to);
        let _ = to.shutdown(Shutdown::Write);
    };
    thread::scope(|scope| {
        scope.spawn(|| pump(&client, &server));
        pump(&server, &client);
    });
    Ok(())
}
