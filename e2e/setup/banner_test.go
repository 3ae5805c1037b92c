package setup

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"assent/e2e/rig"
)

// pushService takes every push of a computer's host, and counts them.
type pushService struct {
	url    string
	pushes atomic.Int32
}

func (c *computer) pushService() *pushService {
	service := &pushService{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		service.pushes.Add(1)
		w.WriteHeader(http.StatusCreated)
	}))
	c.t.Cleanup(server.Close)
	service.url = server.URL
	c.configure("push-origin: " + server.URL + "\n")
	return service
}

// seesTestBanner takes a phone that has just paired through the end of setup.
func (c *computer) seesTestBanner(s *screen, p phone, service *pushService) {
	c.t.Helper()
	s.shows("Waiting for banners to be turned on")
	if c.status().Waiting != 0 {
		c.t.Fatal("a card hides the button that turns banners on")
	}
	p.Must("phone", "subscribe", service.url+"/send")
	rig.Eventually(c.t, "the test banner", func() bool { return service.pushes.Load() > 0 })
	p.answer("a test from assent setup", "Yes, I saw a banner")
	s.shows("All set.")
}
