package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"assent/wire"
)

// Patience is how long a command waits for a host that does not respond.
const Patience = 15 * time.Second

// Phone is a device in a terminal: one Device for each host in its file.
type Phone struct {
	Devices []*Device
	path    string
	saved   []Pairing
}

// OpenPhone connects to every host in the file at path. options is given each host's name.
func OpenPhone(path string, options func(host string) Options) (*Phone, error) {
	file, err := Load(path)
	if err != nil {
		return nil, err
	}
	phone := &Phone{path: path}
	for _, p := range file.Hosts {
		if !p.Paired {
			continue
		}
		d, err := Connect(p, options(p.HostName))
		if err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", path, err), phone.Close())
		}
		phone.Devices, phone.saved = append(phone.Devices, d), append(phone.saved, p)
	}
	if len(phone.Devices) == 0 {
		return nil, wire.Errorf(wire.CodeNotPaired, "this terminal is not paired: run `assent phone pair URL` with a link from `assent pair`")
	}
	return phone, nil
}

// Close disconnects. It saves the new address of any host that has moved, and forgets any host that has removed this device.
func (p *Phone) Close() (err error) {
	for i, d := range p.Devices {
		d.Close()
		if now := d.Pairing(); wire.CodeOf(d.fatal) == wire.CodeNotPaired {
			err = errors.Join(err, edit(p.path, func(file *Pairings) { file.Forget(now.Host) }))
		} else if now.Relay != p.saved[i].Relay {
			err = errors.Join(err, edit(p.path, func(file *Pairings) { file.Keep(now) }))
		}
	}
	return err
}

// Subscribe registers a Web Push endpoint with every host's relay. The keys that open its pushes stay in the file.
func (p *Phone) Subscribe(ctx context.Context, endpoint string) error {
	var keys *PushKeys
	err := edit(p.path, func(file *Pairings) {
		if file.Push == nil {
			file.Push = NewPushKeys()
		}
		keys = file.Push
	})
	if err != nil {
		return err
	}
	subscription, err := keys.Subscription(strings.TrimSpace(endpoint))
	if err != nil {
		return err
	}
	for _, d := range p.Devices {
		err = errors.Join(err, d.Subscribe(ctx, subscription))
	}
	return err
}

// Watch waits until ctx ends. It returns earlier, with an error, if every host has removed this device.
func (p *Phone) Watch(ctx context.Context) (err error) {
	for _, d := range p.Devices {
		err = d.waitUntil(ctx, func() bool { return false })
	}
	if wire.CodeOf(err) != wire.CodeNotPaired {
		return nil
	}
	return err
}
