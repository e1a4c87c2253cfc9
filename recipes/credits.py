"""Whose pictures and labels the shipped detectors learn from, for their cards."""

RICE = (
    "Drone photos of indica rice with panicle masks labelled by Xiao, Pan, Du, Chen, Qu, Bai and "
    "Xu (2023), doi:10.1016/j.compag.2023.107754 (no licence stated; citation requested)",
    "Drone crops with growth stages by Wang, Guo, Mu et al., 'Multi-Scale Spatial-Temporal Remote "
    "Sensing Fusion for Phenology Identification in Rice Germplasm Resources' (GPL-2.0)",
)
WHEAT = (
    "Wheat ears boxed by the Global Wheat Head consortium: David et al. (2020), "
    "doi:10.34133/2020/3521852 (no licence stated)"
)
NOT_RICE = (
    "As ground without rice, a photo from github.com/pierotofy/drone_dataset_brighton_beach "
    "(BSD-2-Clause) and two mosaics from github.com/NEPEM-UFSC/pliman (GPL-3)"
)
SITES = (
    "Rice at heading from github.com/Kyangzhou/data (no licence stated)",
    "Ripe and young rice from github.com/r1wtn/rice_yield_CNN and "
    "github.com/KotaNakajima/rice_biomass_CNN (Apache-2.0)",
    "Rice before heading from github.com/PheniX-Lab/crossGSD-seg and "
    "github.com/theintnandarhtet698-star/Rice-Growth-and-Weed-Detection_System (no licence "
    "stated), and github.com/RadheTians/Rice-Crop-Insects-and-Weed-Dataset (MIT)",
)
BACKBONE = "facebook/dinov2-small, with a change of low rank: Oquab et al. (2023) (Apache-2.0)"
