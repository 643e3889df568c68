//! The model file. The samples are never edited.

use super::*;

#[test]
fn every_family_survives_the_file() {
    let (inputs, y) = super::frames::mixed(200);
    for solver in [Solver::Trees, Solver::Adam, Solver::GaussNewton] {
        let model = Regressor::new()
            .effort(Effort::Quick)
            .solver(solver)
            .fit_frame(&inputs, &labels(&y))
            .unwrap();
        assert!(Model::from_ron(&model.to_ron()).unwrap() == model, "{solver}");
        assert!(mean_error(&model.predict_frame(&inputs).unwrap(), &y) < 0.6, "{solver}");
    }
}

#[test]
fn each_sample_is_written_back_as_it_was_read() {
    for sample in [include_str!("../samples/model-v1.ron"), include_str!("../samples/model-v2.ron")]
    {
        assert!(Model::from_ron(sample).unwrap().to_ron() == sample);
    }
}
