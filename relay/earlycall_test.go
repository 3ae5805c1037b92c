package relay

import (
	"net/http"
	"testing"

	"assent/internal/testkit"
	"assent/wire"
)

// callEarly opens a connection that offers an early call, and says no hello.
func (p *peer) callEarly(n *node, call string) (*peer, *wire.Challenge) {
	offering := *p
	offering.header = http.Header{"Sec-Websocket-Protocol": {wire.SocketProtocol + ", " + call}}
	c, challenge := offering.open(n)
	testkit.Equal(p.t, c.ws.Subprotocol(), wire.SocketProtocol)
	return c, challenge
}

func TestAnEarlyCallGetsItsOneReplyBeforeTheHelloAndNothingElse(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 1)
		device, id := devices[0], wire.NewID()
		call := device.envelope(wire.TypeCall, host, id).Encode()
		early, challenge := device.callEarly(n, wire.Bytes(call).String())
		host.gets(call)

		host.ask(device, wire.NewID(), wait)
		host.send(wire.TypeReply, device, wire.NewID())
		early.gets(host.send(wire.TypeReply, device, id))
		host.send(wire.TypeReply, device, id)
		host.awaitConnected(device, false)

		early.tell(wire.Control{Hello: device.hello(n, challenge)})
		testkit.Equal(t, early.control().Welcome.Member, true)
	})
}

func TestAnEarlyCallThatIsNotAPairedDevicesCallIsIgnored(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 1)
		device := devices[0]
		text := func(e *wire.Envelope) string { return wire.Bytes(e.Encode()).String() }
		large := device.envelope(wire.TypeCall, host, wire.NewID())
		large.Sealed = make([]byte, wire.MaxHello)
		for _, call := range []string{
			"not-an-envelope", "!", text(large),
			text(device.envelope(wire.TypeAnswer, host, wire.NewID())),
			text(host.newDevice().envelope(wire.TypeCall, host, wire.NewID())),
			text(device.envelope(wire.TypeCall, newHost(t), wire.NewID())),
		} {
			early, challenge := device.callEarly(n, call)
			early.tell(wire.Control{Hello: device.hello(n, challenge)})
			testkit.Equal(t, early.control().Welcome.Member, true)
			host.settle()
		}
	})
}

func TestAnEarlyCallTakesNoReplyAwayFromTheDevice(t *testing.T) {
	inBubble(t, func(_ *testing.T, n *node) {
		host, device := couple(n)
		// The reply to an answer has the id of the request, which every other device of the host knows.
		request := wire.NewID()
		call := device.envelope(wire.TypeCall, host, request).Encode()
		host.newDevice().callEarly(n, wire.Bytes(call).String())
		host.gets(call)
		device.gets(host.send(wire.TypeReply, device, request))
	})
}

func TestAnEarlyCallStillGetsItsReplyAfterAnotherConnectionWithTheSameCallHasClosed(t *testing.T) {
	inBubble(t, func(_ *testing.T, n *node) {
		host, devices := family(n, 1)
		device, id := devices[0], wire.NewID()
		call := device.envelope(wire.TypeCall, host, id).Encode()
		first, _ := device.callEarly(n, wire.Bytes(call).String())
		host.gets(call)
		second, _ := device.callEarly(n, wire.Bytes(call).String())
		host.gets(call)
		first.hangUp()
		pass(0)
		second.gets(host.send(wire.TypeReply, device, id))
	})
}

func TestALargeReplyIsNotQueuedForAConnectionThatHasProvedNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, n *node) {
		host, devices := family(n, 1)
		device, id := devices[0], wire.NewID()
		call := device.envelope(wire.TypeCall, host, id).Encode()
		early, challenge := device.callEarly(n, wire.Bytes(call).String())
		host.gets(call)
		reply := host.envelope(wire.TypeReply, device, id)
		reply.Sealed = make([]byte, maxEarlyReply)
		host.post(reply)
		host.settle()
		early.tell(wire.Control{Hello: device.hello(n, challenge)})
		testkit.Equal(t, early.control().Welcome.Member, true)
	})
}
