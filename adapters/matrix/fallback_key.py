"""The fallback key, with which a new device reaches the bot when its one-time keys are used up."""

from typing import Any

from nio.crypto import Olm, OlmAccount
from nio.crypto.sessions import derive_pickle_key
from vodozemac import Account

from adapters.matrix.fields import Json

ALGORITHM = "signed_curve25519"


def unpublished_fallback_keys(olm: Olm, *, renew: bool) -> Json:
    """Signed, for an upload. The caller saves the account."""
    # nio offers no fallback keys, but vodozemac does, and an account passes between the two as a pickle.
    pickle = olm.account.pickle().decode()
    account: Any = Account.from_pickle(pickle, derive_pickle_key())  # its type stubs lack fallback keys
    if renew and not account.fallback_key:  # only two are kept, so one whose upload failed is used again
        account.generate_fallback_key()
        renewed = OlmAccount(account)
        renewed.shared = olm.account.shared
        olm.account = renewed
    keys = {}
    for key_id, public in account.fallback_key.items():
        key = {"key": public.to_base64(), "fallback": True}
        signatures = {olm.user_id: {f"ed25519:{olm.device_id}": olm.sign_json(key)}}
        keys[f"{ALGORITHM}:{key_id}"] = key | {"signatures": signatures}
    return keys
