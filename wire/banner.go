package wire

// Service is a push service.
type Service string

// The push services.
const (
	WebPush Service = "webpush"
	APNs    Service = "apns"
	FCM     Service = "fcm"
)

// Subscription is where and how to push to a device. It is a secret, and is never logged.
type Subscription struct {
	Service Service `json:"service,omitempty"`

	// Endpoint, P256DH and Auth come from the browser's push subscription.
	Endpoint string `json:"endpoint,omitempty"`
	P256DH   Bytes  `json:"p256dh,omitempty"`
	Auth     Bytes  `json:"auth,omitempty"`
	// VAPID is the 32-byte private key that the subscription was made for. The device makes it,
	// so that one subscription serves every relay.
	VAPID Bytes `json:"vapid,omitempty"`
	// App is the app's address, which a tap opens.
	App string `json:"app,omitempty"`

	// Token is an APNs device token in hex, or an FCM registration token.
	Token string `json:"token,omitempty"`
	// Installation is a Firebase installation id, in place of Token.
	Installation string `json:"installation,omitempty"`
	// Sandbox picks the APNs development environment.
	Sandbox bool `json:"sandbox,omitempty"`
	// Generic says that the app cannot open a sealed banner while asleep, so FCM shows one for it.
	Generic bool `json:"generic,omitempty"`

	// Remind asks for a second alert shortly before a request's deadline.
	Remind bool `json:"remind,omitempty"`
}

// PushState says whether pushes to a device work. The zero value means that push is off.
type PushState struct {
	Service Service `json:"service,omitempty"`
	// Dropped says that the service no longer knows the address: the device must make a new one.
	Dropped bool `json:"dropped,omitempty"`
	// Fault says why the last push or Subscribe failed, and how to fix that. It never contains a push address.
	Fault string `json:"fault,omitempty"`
}

// PushEvent is why a push is sent.
type PushEvent string

// The reasons for a push.
const (
	PushRequest  PushEvent = "request"
	PushReminder PushEvent = "reminder"
	// PushSettled replaces the banner of a request that was pushed and has ended.
	PushSettled PushEvent = "settled"
	// PushLapsed comes from the relay itself, when a request's time is up and the host is out of reach. It carries the
	// request's banner.
	PushLapsed PushEvent = "lapsed"
	PushNotice PushEvent = "notice"
	PushTest   PushEvent = "test"
)

// Push is the data that a push carries. Only Banner comes from the host.
type Push struct {
	Event PushEvent `json:"event"`
	Host  Party     `json:"host"`
	ID    ID        `json:"id"`
	// Banner is an envelope's Extra. It is missing if the push service refused its size.
	Banner Bytes  `json:"banner,omitempty"`
	Left   Millis `json:"left,omitempty"`
	// Waiting is how many of this host's requests wait for this device.
	Waiting int `json:"waiting"`
}

// BannerApprove is what Approve on a banner may do.
type BannerApprove string

// Ways to approve from a banner. With neither, a banner only opens its card.
const (
	// ApproveDirect sends the answer without opening the app.
	ApproveDirect BannerApprove = "direct"
	// ApproveUnlocked opens the app, which needs the unlock, and sends it from there.
	ApproveUnlocked BannerApprove = "unlocked"
)

// Banner is what a notification says. Credentials in it are masked, and hidden characters visible.
type Banner struct {
	// Key is the request's Key. A later banner with the same Key replaces this banner.
	Key  ID   `json:"key"`
	Kind Kind `json:"kind,omitempty"`
	// Title is such as "Rev needs approval", "Password needed" or "Approved on Pixel".
	Title string `json:"title"`
	// Place is the host's name, and the room if there is one.
	Place string `json:"place"`
	// Text is the command or question. A device that hides it must not offer Approve.
	Text string `json:"text,omitempty"`
	// Digest lets a device answer from the banner. It is set only while the device may deny the request.
	Digest Hash `json:"digest,omitzero"`
	// Approve is set only if Text is the whole command, unmasked, and the risk is not high.
	Approve BannerApprove `json:"approve,omitempty"`
	// Run says that the banner is about the end of a turn. Key is then the id of the run, and Text its last words.
	Run bool `json:"run,omitempty"`
	// Outcome is set once the request has ended.
	Outcome Outcome `json:"outcome,omitempty"`
	// Card is the request's whole card, if that fits within MaxBanner, so that a tap can show it before the
	// app has connected. A card with a credential is left out. A device stores the card only sealed.
	Card *Card `json:"card,omitempty"`
}

// Fitted returns the banner with as much of its card as MaxBanner has room for once it is
// sealed: the whole card, the card without its Context, or no card.
func (b Banner) Fitted() Banner {
	fits := func() bool { return b.Card == nil || minSealed+len(Marshal(b)) <= MaxBanner }
	if fits() {
		return b
	}
	bare := *b.Card
	bare.Context = nil
	b.Card = &bare
	if !fits() {
		b.Card = nil
	}
	return b
}
