package relay

import (
	"container/list"
	"net"
	"net/http"
	"sync"
)

// lobby bounds the connections that have not yet proved who they are. When it is full, it closes the oldest connection and
// never refuses the newest. A real client needs only one round trip, so idle connections cannot keep it out.
type lobby struct {
	mu      sync.Mutex
	waiting list.List // of func(), which ends a connection
	closed  bool
}

// enter adds a connection. end must close that connection without blocking. The caller calls leave once the connection is
// admitted or closed.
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

// httpLobby is the lobby for a server's connections that are not WebSockets. Each request moves its connection to the back.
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
