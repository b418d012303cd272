import torch
from transformers import AutoModel

from undertone.papers.threads.networks import text_encoder
from undertone.papers.threads.networks.text_encoder import PADDING, TextEncoder


def test_checkpointing_gives_the_gradients_of_one_pass_under_dropout(tiny, monkeypatch):
    """torch's own restoring of the random state is off, as it is in effect on MPS."""
    encoder = TextEncoder(AutoModel.from_pretrained(tiny("roberta").id), posts_at_once=2).train()
    tokens = torch.tensor([[5, 6, 7], [8, 9, PADDING], [4, 4, 9]])
    weight = encoder.network.embeddings.word_embeddings.weight

    def step():
        torch.manual_seed(0)
        (gradient,) = torch.autograd.grad(encoder(tokens)[:, 0].sum(), weight)
        return gradient, torch.rand(1)

    checkpointed = step()
    monkeypatch.setattr(text_encoder, "checkpoint", lambda function, piece, **_: function(piece))
    torch.testing.assert_close(checkpointed, step())
