"""Jupyter's settings for these notebooks: `jupyter lab --config notebooks/jupyter_config.py`."""


def keep_metadata(model, **_):
    """Leave out the kernel's version, which JupyterLab adds on opening, so that git stays clean."""
    from lrs.compendium.execute import METADATA

    if model["type"] == "notebook":
        metadata = model["content"]["metadata"]
        if metadata.get("kernelspec", {}).get("name") == "python3":
            metadata.update(METADATA)


c = get_config()  # noqa: F821
c.FileContentsManager.pre_save_hook = keep_metadata
