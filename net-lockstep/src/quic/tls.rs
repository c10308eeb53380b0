//! The host's certificate, the client's check of it, and QUIC's settings for both.

use super::cannot;
use crate::{Error, invite::Pin};
use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn::rustls::client::danger::{
    HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier,
};
use quinn::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use quinn::rustls::pki_types::pem::PemObject;
use quinn::rustls::pki_types::{
    CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, ServerName, UnixTime,
};
use quinn::rustls::{self, DigitallySignedStruct, SignatureScheme, version::TLS13};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

/// The certificate's name. The pin is what identifies a host.
pub(super) const SERVER_NAME: &str = "ninepin";
pub(super) const ALPN: &str = "ninepin";
const HOUR: Duration = Duration::from_secs(3_600);
/// A browser takes a pinned certificate only if it is valid for 14 days at most. A new one is valid from this long ago,
/// for clocks that are slow, and for this long to come.
const BACKDATED: Duration = HOUR.saturating_mul(23);
pub(super) const LIFETIME: Duration = HOUR.saturating_mul(13 * 24);
/// A connection that is silent for this long is lost.
const IDLE_TIMEOUT_MS: u32 = 15_000;
/// No more of a certificate's or a key's file is read.
const MAX_PEM_BYTES: u64 = 1 << 20;
/// A few ticks' worth, for each player. When it is full the oldest goes, so a slow path carries fresh inputs.
const DATAGRAM_SEND_BYTES: usize = 4_096;

/// rustls would rather have `aws-lc-rs`, for post-quantum key exchange. A match's inputs and its
/// secret are worth nothing once it ends, and `ring` is the quicker and simpler build.
#[allow(deprecated)]
fn provider() -> crypto::CryptoProvider {
    crypto::ring::default_provider()
}

fn pin_of(certificate: &CertificateDer) -> Pin {
    let digest = ring::digest::digest(&ring::digest::SHA256, certificate);
    std::array::from_fn(|k| digest.as_ref()[k])
}

/// `streams_in` are those that the peer may open: both ways, and one way.
fn transport(streams_in: [u8; 2], players: usize) -> Arc<quinn::TransportConfig> {
    let mut config = quinn::TransportConfig::default();
    config
        .max_concurrent_bidi_streams(streams_in[0].into())
        .max_concurrent_uni_streams(streams_in[1].into())
        .receive_window((1_u32 << 21).into())
        .keep_alive_interval(Some(Duration::from_secs(1)))
        .max_idle_timeout(Some(quinn::VarInt::from_u32(IDLE_TIMEOUT_MS).into()))
        .initial_rtt(Duration::from_millis(100))
        .datagram_send_buffer_size(DATAGRAM_SEND_BYTES * players.max(1))
        .datagram_receive_buffer_size(Some(1 << 18));
    Arc::new(config)
}

type Identity = (Vec<CertificateDer<'static>>, PrivateKeyDer<'static>);

/// An ECDSA P-256 certificate, and its key.
fn new_identity() -> Result<Identity, Error> {
    let make = || {
        let (key, mut params) =
            (rcgen::KeyPair::generate()?, rcgen::CertificateParams::new([SERVER_NAME.into()])?);
        let now =
            rcgen::date_time_ymd(1970, 1, 1) + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        (params.not_before, params.not_after) = (now - BACKDATED, now + LIFETIME);
        let certificate = params.self_signed(&key)?.der().clone();
        Ok::<_, rcgen::Error>((
            vec![certificate],
            PrivatePkcs8KeyDer::from(key.serialize_der()).into(),
        ))
    };
    make().map_err(cannot("make a certificate"))
}

fn read_identity((chain, key): (PathBuf, PathBuf)) -> Result<Identity, Error> {
    let of_chain = cannot(format!("read a certificate from {}", chain.display()));
    let certificates =
        CertificateDer::pem_slice_iter(&read_pem(&chain)?).collect::<Result<Vec<_>, _>>();
    let certificates = certificates.map_err(|error| of_chain(error.to_string()))?;
    if certificates.is_empty() {
        return Err(of_chain("it holds none in PEM form".into()));
    }
    let of_key = cannot(format!("read a private key in PEM form from {}", key.display()));
    Ok((certificates, PrivateKeyDer::from_pem_slice(&read_pem(&key)?).map_err(of_key)?))
}

fn read_pem(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(MAX_PEM_BYTES).read_to_end(&mut bytes));
    read.map_err(cannot(format!("read {}", path.display())))?;
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).into())
}

/// A host's settings with the certificate in these files or else a new one, and that certificate's pin.
pub(super) fn server(
    files: Option<(PathBuf, PathBuf)>,
) -> Result<(quinn::ServerConfig, Pin), Error> {
    let (chain, key) = files.map_or_else(new_identity, read_identity)?;
    let (pin, mut tls) = (pin_of(&chain[0]), answering_as((chain, key))?);
    tls.alpn_protocols = vec![ALPN.into(), web_transport_quinn::ALPN.into()];
    let tls = QuicServerConfig::try_from(tls).map_err(cannot("set up TLS"))?;
    let mut config = quinn::ServerConfig::with_crypto(Arc::new(tls));
    // Beside the match's stream, HTTP/3 has one for its request and a few that go one way.
    config.transport_config(transport([2, 6], 1));
    Ok((config, pin))
}

/// The settings for HTTPS with the certificate in these files.
pub(super) fn web_server(files: (PathBuf, PathBuf)) -> Result<rustls::ServerConfig, Error> {
    answering_as(read_identity(files)?)
}

fn answering_as((chain, key): Identity) -> Result<rustls::ServerConfig, Error> {
    rustls::ServerConfig::builder_with_provider(provider().into())
        .with_protocol_versions(&[&TLS13])
        .and_then(|tls| tls.with_no_client_auth().with_single_cert(chain, key))
        .map_err(cannot("use the certificate with that key"))
}

/// A client's settings, which trust the one certificate.
pub(super) fn client(pin: Pin, players: usize) -> Result<quinn::ClientConfig, Error> {
    let provider = provider();
    let verifier = Pinned { pin, algorithms: provider.signature_verification_algorithms };
    let mut tls = rustls::ClientConfig::builder_with_provider(provider.into())
        .with_protocol_versions(&[&TLS13])
        .map_err(cannot("set up TLS"))?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.into()];
    let tls = QuicClientConfig::try_from(tls).map_err(cannot("set up TLS"))?;
    let mut config = quinn::ClientConfig::new(Arc::new(tls));
    config.transport_config(transport([0, 0], players));
    Ok(config)
}

/// It checks that the certificate is the invite's, and that the host holds its key.
#[derive(Debug)]
struct Pinned {
    pin: Pin,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match pin_of(certificate) == self.pin {
            true => Ok(ServerCertVerified::assertion()),
            false => {
                Err(rustls::Error::General("the host's certificate is not the invite's".into()))
            }
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
