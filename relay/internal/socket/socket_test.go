package socket

import (
	"bytes"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"pgregory.net/rapid"

	_ "assent/internal/testkit/seeded"
)

// connect returns both ends of a connection. Under TLS the socket cannot use the descriptor.
func connect(t *testing.T, serve func(http.Handler) *httptest.Server) (*Socket, *websocket.Conn) {
	accepted := make(chan *Socket, 1)
	server := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s, _ := Upgrade(w, r, "")
		accepted <- s
	}))
	t.Cleanup(server.Close)
	dialer := websocket.Dialer{TLSClientConfig: server.Client().Transport.(*http.Transport).TLSClientConfig}
	client, response, err := dialer.Dial(strings.Replace(server.URL, "http", "ws", 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	_ = response.Body.Close()
	t.Cleanup(func() { _ = client.Close() })
	return <-accepted, client
}

func TestMessagesOfAnySizeComeBackWholeAndInOrder(t *testing.T) {
	const limit = 1 << 20
	for _, serve := range []func(http.Handler) *httptest.Server{httptest.NewServer, httptest.NewTLSServer} {
		s, client := connect(t, serve)
		go func() {
			for {
				switch message, err := s.Read(limit); {
				case errors.Is(err, ErrTooLarge):
					s.Send(message[:1])
				case err == nil:
					s.Forward(s, message)
				default:
					return
				}
			}
		}()
		sizes := rapid.OneOf(rapid.IntRange(0, 300), rapid.IntRange(bufferSize-20, bufferSize+20), rapid.SampledFrom([]int{limit, limit + 1, 2 * limit}))
		rapid.Check(t, func(t *rapid.T) {
			var sent [][]byte
			for i, size := range rapid.SliceOfN(sizes, 1, 3).Draw(t, "sizes") {
				message := bytes.Repeat([]byte{byte(i), 1, 2}, size)[:size]
				if err := client.WriteMessage(websocket.BinaryMessage, message); err != nil {
					t.Fatal(err)
				}
				if size > limit {
					message = message[:1]
				}
				sent = append(sent, message)
			}
			for _, want := range sent {
				if _, got, err := client.ReadMessage(); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("got %d bytes (%v), want %d", len(got), err, len(want))
				}
			}
		})
	}
}

func TestPingsFromAPeerThatNeverReadsFillNoQueue(t *testing.T) {
	s, client := connect(t, httptest.NewServer)
	s.Send(make([]byte, 32<<20)) // More than the kernel takes.
	go func() {
		for range 1000 {
			_ = client.WriteControl(websocket.PingMessage, make([]byte, 125), time.Time{})
		}
		_ = client.WriteMessage(websocket.BinaryMessage, nil)
	}()
	if _, err := s.Read(1); err != nil {
		t.Fatal(err)
	}
	s.Send([]byte("end"))
	client.SetPongHandler(func(string) error { return errors.New("a pong was queued") })
	for range 2 {
		if _, _, err := client.ReadMessage(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFinishDeliversWhatIsQueuedAndThenSaysGoodbye(t *testing.T) {
	s, client := connect(t, httptest.NewServer)
	s.Send([]byte("last"))
	s.Finish()
	s.Send([]byte("too late"))
	_, last, _ := client.ReadMessage()
	if _, _, err := client.ReadMessage(); string(last) != "last" || !websocket.IsCloseError(err, websocket.CloseGoingAway) {
		t.Fatalf("got %q and then %v", last, err)
	}
	if _, err := s.Read(1); err == nil {
		t.Fatal("the socket is still open")
	}
}
