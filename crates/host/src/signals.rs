//! The signals that ask forge to stop.

use tokio::signal::unix::{Signal, SignalKind, signal};

/// SIGINT, SIGTERM and SIGHUP. From the first call on, none of them ends forge by itself.
pub fn stop_signals() -> [Signal; 3] {
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    kinds.map(|kind| signal(kind).expect("signals can be caught"))
}

/// Ends when forge is asked to stop. It listens from the moment of the call.
pub fn interruption() -> impl Future<Output = ()> {
    let [mut interrupt, mut terminate, mut hangup] = stop_signals();
    async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    }
}
