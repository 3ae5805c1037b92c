//go:build unix

package socket

import (
	"net"
	"net/http/httptest"
	"os"
	"testing"
)

// neverWoken is a connection on which a write that waits always runs out of time.
type neverWoken struct{ net.Conn }

func (neverWoken) Write([]byte) (int, error) { return 0, os.ErrDeadlineExceeded }

func TestAPeerThatMadeRoomIsKeptThoughTheKernelWokeNoWriter(t *testing.T) {
	s, client := connect(t, httptest.NewServer)
	s.stream.Conn = neverWoken{s.stream.Conn}
	s.queue([]byte("card"))
	s.stream.drain()
	if _, got, err := client.ReadMessage(); string(got) != "card" {
		t.Fatalf("got %q (%v)", got, err)
	}
}
