package relay

import (
	"container/list"
	"net"
	"net/http"
	"sync"
)

// lobby bounds connections that have proved nothing yet. When it is full the oldest goes,
// never the newest: a real client needs one round trip, so idlers cannot keep it out.
type lobby struct {
	mu      sync.Mutex
	waiting list.List // of func(), which ends a connection
	closed  bool
}

// enter takes what ends a connection without waiting, and returns what to call once it has moved on.
func (l *lobby) enter(limit int, end func()) (leave func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		end()
	}
	if l.waiting.Len() >= limit {
		l.waiting.Remove(l.waiting.Front()).(func())()
	}
	place := l.waiting.PushBack(end)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.waiting.Remove(place)
	}
}

// empty ends every connection in the lobby, and any that enters later.
func (l *lobby) empty() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	for place := l.waiting.Front(); place != nil; place = place.Next() {
		place.Value.(func())()
	}
}

// httpLobby is a server's connections that are not WebSockets. Each request makes one the newest.
type httpLobby struct {
	lobby  lobby
	leaves sync.Map // net.Conn → func()
}

func (l *httpLobby) track(conn net.Conn, state http.ConnState) {
	if leave, found := l.leaves.LoadAndDelete(conn); found {
		leave.(func())()
	}
	if state != http.StateHijacked && state != http.StateClosed {
		// Closing TLS writes to a peer that may have stalled.
		l.leaves.Store(conn, l.lobby.enter(maxPlain, func() { go conn.Close() }))
	}
}
