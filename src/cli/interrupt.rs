//! Ctrl-C, for as long as a command runs. A host program has its own handler back afterwards.

use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, Ordering};

use libc::{SIG_DFL, SIG_IGN, SIGINT, c_int, sighandler_t};

use crate::budget::Budget;

/// The exit status after Ctrl-C.
pub(super) const INTERRUPTED: u8 = 130;

/// What the handler cancels. It may not take a lock, so each is leaked.
static BUDGET: AtomicPtr<Budget> = AtomicPtr::new(std::ptr::null_mut());
/// How many commands are listening, and the handler from before the first.
static HOST: Mutex<Option<(usize, Handler)>> = Mutex::new(None);

/// While it lives, Ctrl-C cancels its budget, and a second one ends the process.
pub(super) struct Listener(pub &'static Budget);

impl Listener {
    pub fn start() -> Self {
        let mut host = HOST.lock().expect("nothing panics under this lock");
        let first = || {
            BUDGET.store(Box::leak(Box::default()), Ordering::SeqCst);
            (0, Handler::replace(on_interrupt as extern "C" fn(c_int) as sighandler_t))
        };
        host.get_or_insert_with(first).0 += 1;
        Self(budget())
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let last = HOST.lock().expect("nothing panics under this lock").take_if(|(count, handler)| {
            *count -= 1;
            (*count == 0).then(|| handler.restore()).is_some()
        });
        if last.is_some_and(|(_, host)| ![SIG_DFL, SIG_IGN].contains(&host.function)) && self.0.check().is_err() {
            // SAFETY: the host's own handler is back, and hears of what it missed.
            unsafe { libc::raise(SIGINT) };
        }
    }
}

fn budget() -> &'static Budget {
    // SAFETY: it is set before the handler is, and never freed.
    unsafe { &*BUDGET.load(Ordering::SeqCst) }
}

extern "C" fn on_interrupt(_: c_int) {
    if budget().is_cancelled() {
        // SAFETY: a signal handler may call it.
        unsafe { libc::_exit(INTERRUPTED.into()) }
    }
    budget().cancel();
}

struct Handler {
    function: sighandler_t,
    /// The same with its flags, which `signal` would lose.
    #[cfg(unix)]
    action: libc::sigaction,
}

impl Handler {
    /// Installs `function`, and returns what was there.
    fn replace(function: sighandler_t) -> Self {
        // SAFETY: all zeros is a valid action, and `function` does only what a signal handler may.
        unsafe {
            Self {
                #[cfg(unix)]
                action: {
                    let mut action = std::mem::zeroed();
                    libc::sigaction(SIGINT, std::ptr::null(), &mut action);
                    action
                },
                function: libc::signal(SIGINT, function),
            }
        }
    }

    fn restore(&self) {
        // SAFETY: it is the handler that the host had installed.
        unsafe {
            #[cfg(unix)]
            libc::sigaction(SIGINT, &self.action, std::ptr::null_mut());
            #[cfg(not(unix))]
            libc::signal(SIGINT, self.function);
        }
    }
}
