//! A network namespace has a loopback of its own. Each end of this bridge listens in place of the servers at the
//! other end, and hands the connections over.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinHandle;

use super::netlink::Servers;
use crate::{Network, Policy};

/// How soon a server that starts or stops later is noticed.
const REFRESH: Duration = Duration::from_millis(200);
const LOCALHOST: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];

type Call = (std::net::TcpStream, SocketAddr);
/// Where to listen, and for which server at the far end.
type Routes = BTreeMap<SocketAddr, SocketAddr>;

#[derive(Default)]
struct Side {
    servers: OnceLock<Servers>,
    stand_ins: Mutex<BTreeSet<SocketAddr>>,
}

impl Side {
    fn real_servers(&self) -> impl Iterator<Item = SocketAddr> + use<> {
        let stand_ins = self.stand_ins.lock().unwrap_or_else(PoisonError::into_inner);
        (&self.servers.get().map(Servers::on_loopback).unwrap_or_default() - &stand_ins).into_iter()
    }
}

pub struct End {
    side: Arc<Side>,
    routes: Box<dyn Fn() -> Routes + Send>,
    outgoing: UnboundedSender<Call>,
    incoming: UnboundedReceiver<Call>,
}

/// The outer end and the inner one. To be called on the machine's own network.
pub fn ends(policy: &Policy) -> io::Result<(End, End)> {
    let ((inward, from_outside), (outward, from_inside)) = (unbounded_channel(), unbounded_channel());
    let end = |outgoing, incoming| End { side: Arc::default(), routes: Box::new(Routes::new), outgoing, incoming };
    let (mut outer, mut inner) = (end(inward, from_inside), end(outward, from_outside));
    if let Network::Local { barred, exposed } = policy.network.clone() {
        let (outside, inside, background) = (outer.side.clone(), inner.side.clone(), policy.background);
        outer.look_around()?;
        let is_shared = move |server: &SocketAddr| !barred.contains(&server.port()) && Some(server.port()) != exposed;
        let routes_to = move |server: SocketAddr| {
            let is_published = background.is_some_and(|background| server.ip() == background.address);
            let addresses = if is_published { LOCALHOST } else { [server.ip(); 2] };
            addresses.map(|ip| ((ip, server.port()).into(), server))
        };
        inner.routes = Box::new(move || outside.real_servers().filter(&is_shared).flat_map(routes_to).collect());
        outer.routes = Box::new(move || match background.filter(|background| background.publishes) {
            Some(own) => inside.real_servers().map(|server| ((own.address, server.port()).into(), server)).collect(),
            None => {
                let servers = exposed.iter().flat_map(|port| LOCALHOST.map(|ip| SocketAddr::new(ip, *port)));
                servers.map(|server| (server, server)).collect()
            }
        });
    }
    Ok((outer, inner))
}

impl End {
    /// To be called on this end's network.
    fn look_around(&self) -> io::Result<()> {
        Servers::of_this_network().map(|servers| drop(self.side.servers.set(servers)))
    }

    /// Serves on a new thread, and returns once that listens.
    pub fn open(self) -> io::Result<()> {
        self.look_around()?;
        let (ready, readiness) = std::sync::mpsc::channel();
        std::thread::spawn(move || self.serve_and_say(move || _ = ready.send(())));
        readiness.recv().map_err(io::Error::other)
    }

    pub fn serve(self) -> io::Result<io::Error> {
        self.serve_and_say(|| {})
    }

    fn serve_and_say(mut self, is_listening: impl FnOnce()) -> io::Result<io::Error> {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let mut stand_ins = BTreeMap::new();
            self.stand_in(&mut stand_ins).await;
            is_listening();
            let mut refresh = tokio::time::interval(REFRESH);
            loop {
                tokio::select! {
                    _ = refresh.tick() => self.stand_in(&mut stand_ins).await,
                    Some(call) = self.incoming.recv() => drop(tokio::spawn(put_through(call))),
                }
            }
        })
    }

    async fn stand_in(&self, stand_ins: &mut BTreeMap<SocketAddr, JoinHandle<()>>) {
        let routes = (self.routes)();
        // The far end must never take one of these for a server, so they are named before they listen.
        let announce = |addresses| *self.side.stand_ins.lock().unwrap_or_else(PoisonError::into_inner) = addresses;
        announce(routes.keys().chain(stand_ins.keys()).copied().collect());
        for (_, task) in Vec::from_iter(stand_ins.extract_if(.., |address, _| !routes.contains_key(address))) {
            task.abort();
            task.await.ok();
        }
        for (address, server) in routes {
            // The port may be taken at this end.
            if !stand_ins.contains_key(&address)
                && let Ok(listener) = TcpListener::bind(address).await
            {
                stand_ins.insert(address, tokio::spawn(take_calls(listener, server, self.outgoing.clone())));
            }
        }
        announce(stand_ins.keys().copied().collect());
    }
}

async fn take_calls(listener: TcpListener, server: SocketAddr, outgoing: UnboundedSender<Call>) {
    loop {
        match listener.accept().await.and_then(|(caller, _)| caller.into_std()) {
            Ok(caller) => drop(outgoing.send((caller, server))),
            Err(_) => tokio::time::sleep(REFRESH).await,
        }
    }
}

async fn put_through((caller, server): Call) -> io::Result<()> {
    let mut caller = TcpStream::from_std(caller)?;
    // `localhost` is either address, and a stand-in has kept the caller from trying the other.
    let other: IpAddr = if server.is_ipv4() { Ipv6Addr::LOCALHOST.into() } else { Ipv4Addr::LOCALHOST.into() };
    let mut called = TcpStream::connect(&[server, (other, server.port()).into()][..]).await?;
    caller.set_nodelay(true).and(called.set_nodelay(true))?;
    tokio::io::copy_bidirectional(&mut caller, &mut called).await.map(drop)
}
