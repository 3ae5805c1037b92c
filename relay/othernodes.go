package relay

import (
	"slices"

	"assent/store/relaydb"
	"assent/wire"
)

// A message between nodes is its kind, the host's id, a device's id and a body.
// A node ignores a kind that it does not know.
const (
	// nodeUpdate has a tenantUpdate in JSON.
	nodeUpdate byte = 1
	// nodeToHost has a device's envelope or TypeSeen, for the node that has the host.
	nodeToHost byte = 2
	// nodeToDevice has a message for the device's connections.
	nodeToDevice byte = 3
	// nodeStopPush has the id of a request whose push the receiving node has claimed, and should now cancel.
	nodeStopPush byte = 4
	// nodeTellHost has a control message for the host.
	nodeTellHost byte = 5

	nodeHeader = 1 + 2*len(wire.Party{})
)

// otherNodes lists the other nodes on which a tenant has connections.
type otherNodes struct {
	*scope
	all []relaydb.NodePresence
}

func onNode(node wire.ID) func(relaydb.NodePresence) bool {
	return func(p relaydb.NodePresence) bool { return p.Node == node }
}

// learn stores a node's presence, unless a newer one is known. It reports whether the node is new.
func (o *otherNodes) learn(p relaydb.NodePresence) (added bool) {
	switch i := slices.IndexFunc(o.all, onNode(p.Node)); {
	case i >= 0 && o.all[i].Rev > p.Rev, i < 0 && p.Empty():
	case p.Empty():
		o.all = slices.Delete(o.all, i, i+1)
	case i >= 0:
		o.all[i] = p
	default:
		o.all, added = append(o.all, p), true
	}
	return added
}

// withHost returns the node that has the host's newest connection, or a zero value.
func (o *otherNodes) withHost() (newest relaydb.NodePresence) {
	for _, p := range o.all {
		if p.Host > newest.Host {
			newest = p
		}
	}
	return newest
}

func (o *otherNodes) haveDevice(id wire.Party) bool {
	return slices.ContainsFunc(o.all, func(p relaydb.NodePresence) bool { return slices.Contains(p.Devices, id) })
}

// send needs no lock.
func (o *otherNodes) send(node wire.ID, kind byte, device wire.Party, body []byte) {
	o.bus.Send(node, slices.Concat([]byte{kind}, o.id[:], device[:]), body)
}

// toHost sends to the node that has the host, and reports whether there is one.
func (o *otherNodes) toHost(kind byte, device wire.Party, body []byte) bool {
	p := o.withHost()
	if p.Host != 0 {
		o.send(p.Node, kind, device, body)
	}
	return p.Host != 0
}

func (o *otherNodes) toDevice(id wire.Party, frame []byte) {
	for _, p := range o.all {
		if slices.Contains(p.Devices, id) {
			o.send(p.Node, nodeToDevice, id, frame)
		}
	}
}
